"""Make the pictures in docs/pictures by driving the real window: python scripts/make_pictures.py"""

import math
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF

from classifuse.app.window import Window
from classifuse.core import load_scene
from classifuse.core.display.tracks import tracks_of
from classifuse.core.evaluation.protocol import plan
from classifuse.core.evaluation.sweep import sweep
from classifuse.core.export.charts import sweep_figure
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.models.registry import method_choice
from classifuse.core.scene.recipe import Recipe

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "docs" / "pictures"
SIZE = (1280, 760)
ARROW = ((0, 0), (0, 17), (4.5, 13), (7.5, 20), (10, 19), (7, 12), (12.5, 12))

sys.path.insert(0, str(ROOT / "benchmarks"))
from driver import mouse, opened, pause, settle, wait_for  # noqa: E402


def photograph(window: Window, pointer: QPointF | None = None) -> Image.Image:
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    if pointer is not None:  # a grab leaves the mouse pointer out
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(window.workspace.canvas.plots[0].mapTo(window, pointer))
            painter.setPen(QColor("white"))
            painter.setBrush(QColor("black"))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in ARROW]))
    return Image.frombytes("RGBX", (image.width(), image.height()), bytes(image.constBits())).convert("RGB")


def animation() -> None:
    """A centre goes round, then a handle tilts an ellipse and lets it back."""
    frames = []
    with opened(load_scene("product-rule"), SIZE) as window:
        plot = window.workspace.canvas.plots[0]
        window.workspace.canvas.pin(plot.probe_of(plot.mapping.middle + 0.6))
        centre, shape = plot.shapes[1].centre, plot.shapes[0]
        turns = [math.tau * step / 22 for step in range(23)]
        paths = [[centre + 70 * complex(math.sin(turn), math.cos(turn) - 1) for turn in turns]]
        arm = shape.handles[0] - shape.centre
        paths.append([shape.centre + arm * (1 + (0.08 - 0.5j) * (1 - math.cos(turn))) for turn in turns])
        for path in ([QPointF(spot.real, spot.imag) for spot in spots] for spots in paths):
            mouse(plot, QEvent.Type.MouseButtonPress, path[0])
            for spot in path:
                mouse(plot, QEvent.Type.MouseMove, spot)
                wait_for(lambda: window.workspace.canvas.current and window.workspace.scores.settled)
                pause(0.08)
                frames.append(photograph(window, spot))
            mouse(plot, QEvent.Type.MouseButtonRelease, path[-1])
    palette = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames[::11]])).quantize(
        255, Image.Quantize.MEDIANCUT, kmeans=2
    )
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(FOLDER / "drag.gif", save_all=True, append_images=rest, duration=70, loop=0)


def stills() -> None:
    with opened(load_scene("matrix"), (1500, 860)) as window:
        plot = window.workspace.canvas.plots[0]
        window.workspace.player.load(tracks_of(window.document.scene)["rounds"])
        for _ in range(3):
            window.workspace.player.step(1)
        settle(window)
        window.workspace.canvas.pin(plot.probe_of(plot.mapping.middle + 0.42))
        pause(0.3)
        photograph(window).save(FOLDER / "two-labels.png", optimize=True)
    with opened(load_scene("product-rule"), (1500, 860)) as window:
        window.appearance.choose("dark")
        window.workspace.set_mode("compare")
        settle(window)
        photograph(window).save(FOLDER / "compare.png", optimize=True)
    with opened(load_scene("digits"), (1500, 860)) as window:
        pause(0.5)
        photograph(window).save(FOLDER / "digits.png", optimize=True)
    with opened(load_scene("models"), (1500, 860)) as window:
        window.workspace.set_mode("curves")
        view = window.workspace.curve_view
        assert view
        wait_for(lambda: view.result)
        settle(window)
        photograph(window).save(FOLDER / "curves.png", optimize=True)
    with opened(load_scene("vowels"), (1500, 640)) as window:
        window.workspace.set_mode("experiment")
        assert window.workspace.experiment
        window.workspace.experiment.ranking.start.click()
        wait_for(window.workspace.experiment.ranking.export.isEnabled)
        pause(0.3)
        photograph(window).save(FOLDER / "ranking.png", optimize=True)


def curves() -> None:
    textbook = classifier_choice("lda", shrinkage="none")
    rivals = [Recipe(method_choice(name), textbook) for name in ("product", "concatenation")]
    studies = {
        "learning": ("vowels", "samples", [2, 3, 5, 10, 20], []),
        "curse": ("curse", "samples", [4, 6, 10, 20, 50, 200], rivals),
        "correlation": ("correlation", "correlation", [], rivals),
        "noise": ("noisy-views", "noise", [], [rivals[0], Recipe(method_choice("sum"), textbook)]),
    }
    for name, (source, quantity, values, recipes) in studies.items():
        scene = load_scene(source)
        found = sweep(scene, quantity, values, recipes, plan(scene))
        small = scene.with_style("sweep", width=125.0, height=88.0, dpi=150)
        (FOLDER / f"{name}.png").write_bytes(sweep_figure(small, found.result(), "png"))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for make in (animation, stills, curves):
        make()
