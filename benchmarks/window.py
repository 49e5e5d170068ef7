"""Drags in the real window, from the mouse event to the painted plots."""

import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np
from driver import drag_times, edit_times, opened, settle, wait_for
from msgspec.structs import replace
from timing import FRAME, Result, seconds

from classifuse.core import load_scene
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.scene.contents import change_blobs
from classifuse.core.scene.recipes import switched
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.scene import Scene

HZ = "a 60 Hz frame"


def _boundary_display(scene: Scene, resolution: int) -> float:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from sklearn.inspection import DecisionBoundaryDisplay
    from sklearn.naive_bayes import GaussianNB

    data, figure = samples(scene), Figure((10.24, 10.24), 100)
    axes, canvas = figure.add_axes((0, 0, 1, 1)), FigureCanvasAgg(figure)

    def frame() -> None:
        axes.clear()
        model = GaussianNB().fit(data.x, data.y[:, 0])
        DecisionBoundaryDisplay.from_estimator(
            model, data.x, grid_resolution=resolution, response_method="predict", ax=axes, alpha=0.3
        )
        axes.scatter(*data.x.T, c=data.y[:, 0])
        canvas.draw()

    return statistics.median(seconds(frame) for _ in range(5))


def _framed(title: str, times: list[float], allowed: float = FRAME) -> Result:
    note = f"95th percentile {1000 * np.percentile(times, 95):.1f} ms"
    return Result(
        title, HZ if allowed == FRAME else f"{1000 * allowed:.0f} ms", statistics.median(times), allowed, 1, note
    )


def _drag(title: str, scene: Scene, allowed: float = FRAME, **how: Any) -> Result:
    with opened(scene) as window:
        return _framed(title, drag_times(window, **how), allowed)


def _playing_rounds() -> Result:
    with opened(load_scene("rounds")) as window:
        player = window.workspace.player
        times = edit_times(window, lambda frame: player.step(1 if frame % 22 < 11 else -1))
    return _framed("Playing rounds", times)


def _roc_point() -> Result:
    with opened(load_scene("models")) as window:
        window.workspace.set_mode("curves")
        view, gesture = window.workspace.curve_view, object()
        assert view
        wait_for(lambda: view.result)
        settle(window)
        view.charts[0].gesture = gesture
        times = edit_times(window, lambda frame: view.charts[0].dragged.emit((0.02 + frame % 40 / 50, 1), gesture))
    return _framed("Dragging the ROC point", times)


def drags() -> Iterator[Result]:
    first = load_scene("product-rule")
    with opened(first, plot=1024) as window:
        rounds = [(statistics.median(drag_times(window, 60)), _boundary_display(first, 1024)) for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*rounds))
    yield Result("Drag, opening example, 1024×1024 plot", "DecisionBoundaryDisplay at 1024×1024", ours, theirs, 16)
    with opened(load_scene("matrix")) as window:
        times = drag_times(window, 300)
    note = f"median {1000 * statistics.median(times):.1f} ms"
    yield Result("Drag, matrix, 95th percentile", HZ, float(np.percentile(times, 95)), FRAME, 1, note)
    yield _drag("Drag, Compare with six methods", replace(first, comparing=True))
    yield _drag("Drag, 100,000 samples", change_blobs(first, [b.id for b in first.blobs], count=33_334), 2 * FRAME)
    for name in ("vowels", "digits"):
        yield _drag(f"Drag, {name}", load_scene(name))
    yield _drag("Drag, learned-product", replace(first, recipe=switched(first.recipe, "learned-product")))
    yield _playing_rounds()
    yield _roc_point()
    for name in ("forest", "svm"):
        slow = replace(first, recipe=replace(first.recipe, classifier=classifier_choice(name)))
        yield _drag(f"Drag, {name}, handles", slow, regions=False)
        yield _drag(f"Drag, {name}, rough regions", slow, 0.15, frames=30)
