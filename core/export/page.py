"""The page that every exported figure is drawn on: its size, style, legend and file format."""

import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation
from PIL import Image, PngImagePlugin

from ..base.errors import ClassifuseError
from ..base.files import PathLike
from ..base.jobs import checkpoint
from ..base.limits import IMAGE_SIDE
from ..display.look import LIGHT, PRINT, Look
from ..scene.file import FORMAT, encode_scene
from ..scene.scene import Scene
from ..scene.settings import FIGURE_SUFFIXES, FigureStyle, font_size_of, parse_pixels
from .fonts import GENERIC, families_for, family_named, with_embedded_fonts, wrap
from .legend import LINE, Entry, add_legend, flowed

IMAGES = ("png", "tiff")
INCH = 25.4
PIXEL = 0.55  # a screen pixel's length in points, in a panel that fills a page
FULL_PANEL = 4.8  # the mean side of such a panel, in inches
LEAST_DPI = 40  # below this, text cannot be laid out; smaller pictures are scaled down
MARGIN = 0.025  # inches
FLATTENED = 0.5  # EPS has no transparency, so in it whatever lies under this z-order becomes one image

_LOCK = threading.Lock()  # matplotlib's settings are global


def kind_of(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in FIGURE_SUFFIXES:
        raise ClassifuseError(f"A figure's name must end in {', '.join(FIGURE_SUFFIXES)}, unlike “{Path(path).name}”.")
    return "tiff" if suffix == ".tif" else suffix[1:]


@dataclass
class Page:
    figure: Figure
    scene: Scene
    style: FigureStyle
    look: Look
    kind: str
    free_height: bool  # the drawing may set the height
    pixel: float = PIXEL  # a screen pixel's length, in points
    shading_as_image: bool = False  # among paths, which is quicker than nested paths of its own
    legend_height: float = 0.0  # in inches
    heading: Text | None = None

    @property
    def vector(self) -> bool:
        return self.kind not in IMAGES

    @property
    def font_size(self) -> float:
        return font_size_of(self.style)

    def add_panel(self, rows: int, columns: int, index: int) -> Axes:
        axes = self.figure.add_subplot(rows, columns, index + 1)
        if self.kind == "eps":
            axes.set_rasterization_zorder(FLATTENED)
        return axes

    def suit(self, width: float, height: float) -> None:
        """Scale the markers and lines to a panel of so many inches. They shrink more slowly than it does."""
        self.pixel = PIXEL * min(((width * height) ** 0.5 / FULL_PANEL) ** 0.5, 1.3)

    def set_height(self, inches: float) -> None:
        if not self.vector:
            inches = (round(inches * self.figure.dpi) + 1e-6) / self.figure.dpi
            IMAGE_SIDE.check(int(inches * self.figure.dpi))
        self.figure.set_figheight(inches)

    def lay_out(self) -> None:
        checkpoint()
        engine: Any = self.figure.get_layout_engine()
        under = min(self.legend_height / self.figure.get_figheight(), 0.95)
        engine.set(rect=(0, under, 1, 1 - under), w_pad=MARGIN, h_pad=MARGIN, wspace=0.01, hspace=0.01)
        engine.execute(self.figure)

    def typed(self, text: str, inches: float, scale: float = 1) -> str:
        """A title that the user typed, ready for matplotlib. Only these may hold mathematics."""
        if not (self.style.mathematics and text.count("$") > 1):
            return self.wrapped(text, inches, scale)
        try:
            MathTextParser("path").parse(text)
        except ValueError:
            raise ClassifuseError(f"The mathematics in the title “{text}” cannot be read.") from None
        return text

    def wrapped(self, text: str, inches: float, scale: float = 1, whole_words: bool = False) -> str:
        """Plain text, ready for matplotlib."""
        return self.plain(wrap(text, scale * self.font_size, 72 * inches, whole_words))

    def plain(self, text: str) -> str:
        return text.replace("$", r"\$") if self.style.mathematics else text

    def panel_title(self, index: int, usual: str, inches: float, scale: float = 1) -> str:
        """The user's own title for a panel or else the usual one, after its letter."""
        titles = self.style.panel_titles.split("\n")
        own = titles[index].strip() if index < len(titles) else ""
        passes, position = divmod(index, len(ascii_lowercase))  # after (z) comes (aa)
        letter = f"({ascii_lowercase[position] * (passes + 1)}) " if self.style.letters else ""
        return self.typed(letter + own, inches, scale) if own else self.wrapped(letter + usual, inches, scale)

    def set_heading(self, *notes: str, bold: bool = False) -> None:
        """The figure's title, over some lines of plain text."""
        width, scale = self.figure.get_figwidth(), 0.9 if any(notes) else 1.15
        lines = [self.typed(self.style.title, width, scale), *(self.wrapped(note, width, scale) for note in notes)]
        if text := "\n".join(filter(None, lines)):
            self.heading = self.heading or self.figure.suptitle("")  # a second call would undo the layout's placing
            self.heading.set(text=text, fontsize=scale * self.font_size, weight="bold" if bold else "normal")

    def legend(self, *groups: Sequence[Entry]) -> None:
        """Put the entries under the plots."""
        size = 0.88 * self.font_size
        rows = flowed(groups, size, 72 * (self.figure.get_figwidth() - 2 * MARGIN)) if self.style.legend else []
        for row in reversed(rows):
            lift = self.figure.transFigure + ScaledTranslation(
                0, self.legend_height + MARGIN, self.figure.dpi_scale_trans
            )
            place = {"loc": "lower center", "bbox_to_anchor": (0.5, 0), "bbox_transform": lift}
            add_legend(self.figure, row, ncols=len(row), fontsize=size, borderpad=0, borderaxespad=0, **place)
            self.legend_height += size * LINE / 72 * max(name.count("\n") + 1 for _, name in row)

    def image(self) -> Image.Image:
        checkpoint()
        canvas: Any = FigureCanvasAgg(self.figure)
        canvas.draw()
        image = Image.frombytes("RGBA", canvas.get_width_height(physical=True), bytes(canvas.buffer_rgba()))
        pixels = parse_pixels(self.style.pixels)
        return image.resize(pixels, Image.Resampling.LANCZOS) if pixels and image.size != pixels else image


def _settings(scene: Scene, style: FigureStyle, look: Look) -> dict[Any, Any]:
    size, family = font_size_of(style), family_named(style.font)
    names = [part.name for parts in (scene.features, scene.labels, scene.views) for part in parts]
    names += [name for label in scene.labels for name in label.names]
    names += [style.title, style.x_title, style.y_title, style.panel_titles, "−β γ…×“”"]
    names.append(scene.points.group_name if scene.points else "")
    return {
        "font.family": list(families_for(frozenset("".join(names)), family)),
        "font.size": size,
        "mathtext.fontset": dict(GENERIC.values()).get(family, "dejavusans"),
        "text.parse_math": style.mathematics,
        "text.color": look.ink,
        "axes.labelcolor": look.ink,
        "axes.labelpad": 0.3 * size,
        "axes.edgecolor": look.faint,
        "axes.linewidth": 0.5,
        "axes.titlesize": size,
        "axes.titlelocation": "left",
        "axes.titlepad": 0.42 * size,
        "hatch.linewidth": 0.45,
        "path.simplify_threshold": 0.03,
        "pdf.fonttype": 42,
        "ps.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "classifuse",
        **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _ticks(size, look).items()},
    }


def _ticks(size: float, look: Look) -> dict[str, Any]:
    return {
        "labelsize": 0.86 * size,
        "color": look.faint,
        "labelcolor": look.ink,
        "major.width": 0.5,
        "major.size": 0.28 * size,
        "major.pad": 0.25 * size,
    }


def _page_size(style: FigureStyle, kind: str) -> tuple[float, float, float]:
    """Width and height in inches, and dots to the inch. A size in pixels keeps the page's proportions."""
    if pixels := parse_pixels(style.pixels):
        dpi = min(pixels[0] * INCH / style.width, pixels[1] * INCH / min(60, style.width / 2))
        width, height = ((side + 1e-6) / dpi for side in pixels)
        return width, height, max(dpi, LEAST_DPI) if kind in IMAGES else 72
    dpi = style.dpi if kind in IMAGES else 72
    sides = [style.width / INCH, (style.height or 0.7 * style.width) / INCH]
    if kind in IMAGES:
        sides = [(round(side * dpi) + 1e-6) / dpi for side in sides]
        IMAGE_SIDE.check(int(max(sides if style.height else sides[:1]) * dpi))
    return sides[0], sides[1], dpi


@contextmanager
def new_page(scene: Scene, style: FigureStyle, kind: str) -> Iterator[Page]:
    """An empty page, with matplotlib set up for it meanwhile."""
    look = PRINT if style.greyscale else LIGHT
    width, height, dpi = _page_size(style, kind)
    settings = _settings(scene, style, look)
    with _LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings)
        warnings.filterwarnings("error", "constrained_layout not applied")
        figure = Figure(
            (width, height), dpi, facecolor="none" if style.transparent else look.paper, layout="compressed"
        )
        FigureCanvasAgg(figure)
        page = Page(figure, scene, style, look, kind, not style.pixels.strip() and not style.height)
        page.set_heading()
        try:
            yield page
        except UserWarning as warning:
            if "constrained_layout" not in str(warning):
                raise
            raise ClassifuseError("The figure is too small for its text. Enlarge it, or use a smaller font.") from None


def render(scene: Scene, figure: str, draw: Callable[[Page], None], kind: str) -> bytes:
    """The bytes of a file, in the scene's style for that kind of figure."""
    with new_page(scene, scene.style_of(figure), kind) as page:
        draw(page)
        return _vector_file(page) if page.vector else _image_file(page)


def _image_file(page: Page) -> bytes:
    image, stream = page.image(), io.BytesIO()
    dots = image.width / page.figure.get_figwidth()
    if page.kind == "tiff":
        image = image if page.style.transparent else image.convert("L" if page.style.greyscale else "RGB")
        image.save(stream, "tiff", dpi=(dots, dots), compression="tiff_lzw")
        return stream.getvalue()
    notes = PngImagePlugin.PngInfo()
    if not page.scene.private or page.style.embed_rows:
        notes.add_itxt(FORMAT, encode_scene(page.scene.without_findings()).decode())
    image.save(stream, "png", pnginfo=notes, dpi=(dots, dots), compress_level=3)
    return stream.getvalue()


def _vector_file(page: Page) -> bytes:
    checkpoint()
    stream, undated = io.BytesIO(), {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(page.kind, {})
    dpi = page.style.dpi if page.kind == "eps" else 72
    if page.kind == "eps":
        IMAGE_SIDE.check(int(max(page.figure.get_size_inches()) * dpi))
    page.figure.savefig(stream, format=page.kind, dpi=dpi, metadata={"Creator": "Classifuse", **undated})
    if page.kind == "eps":
        return re.sub(rb"%%CreationDate: .*\n", b"", stream.getvalue(), count=1)
    if page.kind == "pdf":
        return stream.getvalue()
    text = "".join(piece.get_text() for piece in page.figure.findobj(Text))
    return with_embedded_fonts(stream.getvalue(), tuple(matplotlib.rcParams["font.family"]), text)
