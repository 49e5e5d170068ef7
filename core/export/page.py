"""The page that every exported figure is drawn on: its size, style, legend and file format."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from ..base.errors import ClassifuseError
from ..base.files import PathLike
from ..base.jobs import checkpoint
from ..base.limits import IMAGE_SIDE
from ..display.look import LIGHT, PRINT, Look
from ..scene.file import FORMAT, encode_scene
from ..scene.scene import Scene
from ..scene.settings import parse_pixels
from .fonts import families_for, with_embedded_fonts

KINDS = ("png", "svg", "pdf")
INCH = 25.4
PIXEL = 0.55  # a screen pixel's length on the page, in points
LEAST_DPI = 40  # below this, text cannot be laid out; smaller pictures are scaled down

_LOCK = threading.Lock()  # matplotlib's settings are global


def kind_of(path: PathLike) -> str:
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in KINDS:
        raise ClassifuseError(f"A figure's file name must end in .png, .svg or .pdf, unlike “{Path(path).name}”.")
    return kind


def add_legend(owner: Any, entries: Sequence[tuple[Any, str]], **placing: Any) -> None:
    """To a figure or to axes."""
    handles, names = zip(*entries)
    spacing = {"handlelength": 1.5, "handletextpad": 0.45, "columnspacing": 1.2}
    legend = owner.legend(handles, [""] * len(names), frameon=False, **spacing, **placing)
    for text, name in zip(legend.get_texts(), names):
        text.set(text=name, parse_math=False)  # as a label, a name that starts with _ would be dropped


@dataclass
class Page:
    figure: Figure
    scene: Scene
    look: Look
    vector: bool
    free_height: bool  # the drawing may set the height
    shading_as_image: bool = False  # among paths, which is quicker than nested paths of its own

    def set_height(self, inches: float) -> None:
        if not self.vector:
            inches = (round(inches * self.figure.dpi) + 1e-6) / self.figure.dpi
            IMAGE_SIDE.check(int(inches * self.figure.dpi))
        self.figure.set_figheight(inches)

    def lay_out(self) -> None:
        checkpoint()
        engine = self.figure.get_layout_engine()
        assert engine
        engine.execute(self.figure)

    def lettered(self, index: int, title: str) -> str:
        letter = chr(ord("a") + index % 26) * (index // 26 + 1)
        return f"({letter}) {title}".strip() if self.scene.figure.letters else title

    def wrapped(self, text: str, inches: float, scale: float = 1, whole_words: bool = False) -> str:
        width = max(8, int(inches * 72 / (0.57 * scale * self.scene.figure.font_size)))
        return textwrap.fill(text, width, break_long_words=not whole_words)

    def legend(self, entries: Sequence[tuple[Any, str]]) -> float:
        """Put the entries under the plots. Returns roughly the height that they take, in inches."""
        if not entries or not self.scene.figure.legend:
            return 0
        size = 0.9 * self.scene.figure.font_size
        names = [name for _, name in entries]

        def width(columns: int) -> float:
            rows = -(-len(names) // columns)
            return float(
                sum(size * (3.2 + 0.57 * max(map(len, names[i : i + rows]))) for i in range(0, len(names), rows))
            )

        rows = next(
            (r for r in range(1, len(names)) if width(-(-len(names) // r)) <= 70 * self.figure.get_figwidth()),
            len(names),
        )
        add_legend(self.figure, entries, loc="outside lower center", ncols=-(-len(names) // rows), fontsize=size)
        return float(rows * size * 1.5 / 72)


def _settings(scene: Scene, look: Look) -> dict[Any, Any]:
    size = scene.figure.font_size
    names = [part.name for parts in (scene.features, scene.labels, scene.views) for part in parts]
    names += [name for label in scene.labels for name in label.names]
    names += [scene.figure.title, scene.figure.x_title, scene.figure.y_title]
    names.append(scene.points.group_name if scene.points else "")
    return {
        "font.family": list(families_for(frozenset("".join(names)))),
        "font.size": size,
        "text.parse_math": False,
        "text.color": look.ink,
        "axes.labelcolor": look.ink,
        "axes.edgecolor": look.faint,
        "axes.linewidth": 0.5,
        "axes.titlesize": size,
        "axes.titlelocation": "left",
        "axes.titlepad": 4,
        "hatch.linewidth": 0.45,
        "path.simplify_threshold": 0.03,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "classifuse",
        **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _ticks(size, look).items()},
    }


def _ticks(size: float, look: Look) -> dict[str, Any]:
    return {
        "labelsize": 0.85 * size,
        "color": look.faint,
        "labelcolor": look.ink,
        "major.width": 0.5,
        "major.size": 2.5,
    }


def _page_size(scene: Scene, kind: str, pixels: tuple[int, int] | None) -> tuple[float, float, float]:
    """Width and height in inches, and dots to the inch. A size in pixels keeps the page's proportions."""
    style = scene.figure
    if pixels:
        dpi = min(pixels[0] * INCH / style.width, pixels[1] * INCH / min(60, style.width / 2))
        width, height = ((side + 1e-6) / dpi for side in pixels)
        return width, height, max(dpi, LEAST_DPI) if kind == "png" else 72
    dpi = style.dpi if kind == "png" else 72
    sides = [style.width / INCH, (style.height or 0.7 * style.width) / INCH]
    if kind == "png":
        sides = [(round(side * dpi) + 1e-6) / dpi for side in sides]
        IMAGE_SIDE.check(int(max(sides if style.height else sides[:1]) * dpi))
    return sides[0], sides[1], dpi


def render(scene: Scene, draw: Callable[[Page], None], kind: str) -> bytes:
    """The bytes of a PNG, SVG or PDF file, in the scene's figure style."""
    style = scene.figure
    look = PRINT if style.greyscale else LIGHT
    pixels = parse_pixels(style.pixels)
    width, height, dpi = _page_size(scene, kind, pixels)
    settings = _settings(scene, look)
    with _LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings)
        warnings.filterwarnings("error", "constrained_layout not applied")
        figure = Figure((width, height), dpi, layout="compressed")
        FigureCanvasAgg(figure)
        page = Page(figure, scene, look, kind != "png", not pixels and not style.height)
        if style.title:
            figure.suptitle(page.wrapped(style.title, width, 1.2), fontsize=1.2 * style.font_size)
        try:
            draw(page)
            return _save(page, kind, pixels, tuple(settings["font.family"]))
        except UserWarning as warning:
            if "constrained_layout" not in str(warning):
                raise
            raise ClassifuseError("The figure is too small for its text. Enlarge it, or use a smaller font.") from None


def _save(page: Page, kind: str, pixels: tuple[int, int] | None, families: tuple[str, ...]) -> bytes:
    checkpoint()
    figure, scene, stream = page.figure, page.scene, io.BytesIO()
    if scene.figure.transparent:
        figure.set_facecolor("none")
    if kind == "png":
        from PIL import Image, PngImagePlugin

        canvas = FigureCanvasAgg(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        image = Image.frombuffer("RGBA", canvas.get_width_height(physical=True), canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        image = image.resize(pixels, Image.Resampling.LANCZOS) if pixels and image.size != pixels else image
        notes = PngImagePlugin.PngInfo()
        if not scene.private or scene.figure.embed_rows:
            notes.add_itxt(FORMAT, encode_scene(scene).decode())
        dots = image.width / figure.get_figwidth()
        image.save(stream, "png", pnginfo=notes, dpi=(dots, dots), compress_level=3)
        return stream.getvalue()
    undated = {"Date" if kind == "svg" else "CreationDate": None}
    figure.savefig(stream, format=kind, metadata={"Creator": "Classifuse", **undated})
    if kind == "pdf":
        return stream.getvalue()
    text = "".join(piece.get_text() for piece in figure.findobj(Text))
    return with_embedded_fonts(stream.getvalue(), families, text)
