"""The layers and the figure style that a scene saves."""

import re
from typing import Annotated

from ..base.errors import ClassifuseError
from ..base.limits import IMAGE_SIDE, LARGEST_VALUE
from ..base.params import Setting, params_of, parse_numbers
from ..base.values import Frozen

_AXIS_TITLE = "Leave empty for the usual one."
_AXIS_LIMITS = "Two numbers, such as −3 3. Leave empty to match the screen."
_FONT = "sans-serif, serif, or the name of any installed font."
_MATHEMATICS = r"In the titles that you type, set text between dollar signs as mathematics, as in $\beta = 0.1$."


class Layers(Frozen, frozen=True):
    shading: Annotated[bool, Setting("Confidence shading", "Fade the regions where the method is unsure.")] = True
    samples: Annotated[bool, Setting("Samples", "Draw the training samples.")] = True
    blobs: Annotated[bool, Setting("Blob outlines", "Draw each blob's ellipse, two spreads from its centre.")] = True
    strips: Annotated[bool, Setting("View strips", "Show along the edges what each one-feature view believes.")] = True
    bayes: Annotated[bool, Setting("Bayes boundary", "Dash the best possible boundary, for a designed scene.")] = False
    errors: Annotated[
        bool, Setting("Misclassified samples", "Ring the training samples that the method gets wrong.")
    ] = False
    elsewhere: Annotated[
        bool,
        Setting(
            "Samples that differ from their region",
            "Hollow out a sample whose own prediction, from all its features, is not the region behind it.",
        ),
    ] = True
    test: Annotated[bool, Setting("Test samples", "Draw fresh or held-out samples as small dots.")] = False
    ties: Annotated[bool, Setting("Ties and undecided points", "Hatch the points where no one class is best.")] = True
    experts: Annotated[
        bool, Setting("Each expert's boundaries", "Draw the boundaries of the classifiers being combined.")
    ] = False
    inconsistency: Annotated[
        bool, Setting("Inconsistency", "Tint the points where a chain's experts contradict each other.")
    ] = False
    distances: Annotated[
        bool, Setting("Weighted distances", "Ring each class at whole numbers of its spreads, as far as it is nearest.")
    ] = False
    beside: Annotated[
        bool, Setting("The rival's own plot", "Show the method chosen under Disagreement beside the scene's.")
    ] = False


class FigureStyle(Frozen, frozen=True):
    title: Annotated[str, Setting("Title", "Printed above the figure.")] = ""
    width: Annotated[float, Setting("Width (mm)", "The width on the page.", 30, 1000)] = 160.0
    height: Annotated[float, Setting("Height (mm)", "The height on the page.", 0, 1000, zero="Automatic")] = 0.0
    dpi: Annotated[int, Setting("Resolution (dpi)", "Pixels to the inch.", 30, 2400)] = 300
    pixels: Annotated[
        str, Setting("Size in pixels", "Such as 1600x1200. It overrides the height and the resolution.")
    ] = ""
    font: Annotated[str, Setting("Font", _FONT)] = "sans-serif"
    font_size: Annotated[float, Setting("Font size (pt)", "The size of the axis titles.", 0, 40, "Automatic")] = 0.0
    marker_size: Annotated[float, Setting("Marker size (×)", "Times the size that suits the panel.", 0.1, 10)] = 1.0
    x_title: Annotated[str, Setting("x axis title", _AXIS_TITLE)] = ""
    x_limits: Annotated[str, Setting("x axis limits", _AXIS_LIMITS)] = ""
    x_reversed: Annotated[bool, Setting("Reverse the x axis", "Values grow to the left, on screen too.")] = False
    y_title: Annotated[str, Setting("y axis title", _AXIS_TITLE)] = ""
    y_limits: Annotated[str, Setting("y axis limits", _AXIS_LIMITS)] = ""
    y_reversed: Annotated[bool, Setting("Reverse the y axis", "Values grow downwards, on screen too.")] = False
    legend: Annotated[bool, Setting("Legend", "Name the classes and layers under the plots.")] = True
    letters: Annotated[bool, Setting("Panel letters", "Number the panels (a), (b), …")] = False
    scores: Annotated[bool, Setting("Each panel's score", "Its method's accuracy on unseen samples.")] = False
    panel_titles: Annotated[str, Setting("Panel titles", "A line for each panel. An empty one keeps its title.")] = ""
    mathematics: Annotated[bool, Setting("Mathematics in titles", _MATHEMATICS)] = False
    transparent: Annotated[bool, Setting("Transparent background", "Leave the margins unpainted.")] = False
    greyscale: Annotated[bool, Setting("Greyscale, for print", "Tell the classes apart by grey level and symbol.")] = (
        False
    )
    embed_rows: Annotated[
        bool,
        Setting(
            "Store imported rows in a PNG",
            "Lets the PNG reopen as this scene. Anyone who has the picture can then read the rows.",
        ),
    ] = False


class ChartStyles(Frozen, frozen=True):
    """Each kind of figure besides the plots keeps a style of its own."""

    confusion: FigureStyle = FigureStyle()
    curves: FigureStyle = FigureStyle()
    sweep: FigureStyle = FigureStyle()


LAYER_PARAMS = params_of(Layers)
FIGURE_PARAMS = params_of(FigureStyle)
LEAST_FONT_SIZE = 4

_AXES = {f"{axis}_{what}" for axis in "xy" for what in ("title", "limits", "reversed")}
# Each kind of figure, and the settings that are not offered for it.
FIGURE_KINDS: dict[str, set[str]] = {
    "plots": set(),
    "confusion": {"marker_size", "legend", "scores"} | (_AXES - {"x_title", "y_title"}),
    "curves": {"scores"} | _AXES,
    "sweep": {"letters", "scores", "panel_titles"},
}
# Each file format, its name, and the settings that mean nothing to it.
FIGURE_FORMATS: dict[str, tuple[str, set[str]]] = {
    ".png": ("PNG image", set()),
    ".pdf": ("PDF, vector", {"dpi", "pixels", "embed_rows"}),
    ".svg": ("SVG, vector", {"dpi", "pixels", "embed_rows"}),
    ".eps": ("EPS, vector", {"pixels", "embed_rows", "transparent"}),
    ".tiff": ("TIFF image", {"embed_rows"}),
}
FIGURE_SUFFIXES = (*FIGURE_FORMATS, ".tif")


def font_size_of(style: FigureStyle) -> float:
    """By default 7 points in a journal's column of 85 mm, and 9 on a page of 160."""
    return style.font_size or round(min(max(7 + 2 * (style.width - 85) / 75, 7), 9), 1)


def parse_pixels(text: str) -> tuple[int, int] | None:
    if not text.strip():
        return None
    if not (match := re.fullmatch(r"\s*0*([1-9]\d{0,11})\s*[xX×]\s*0*([1-9]\d{0,11})\s*", text, re.ASCII)):
        raise ClassifuseError(f"A size must be a width and a height in pixels, such as 1600x1200, not “{text}”.")
    IMAGE_SIDE.check(max(int(match[1]), int(match[2])))
    return int(match[1]), int(match[2])


def parse_limits(text: str) -> tuple[float, float] | None:
    if not text.strip():
        return None
    try:
        low, high = sorted(parse_numbers(text))
        if -LARGEST_VALUE < low < high - 1e-12 * abs(high) < LARGEST_VALUE:
            return low, high
    except ValueError:
        pass
    raise ClassifuseError(f"Axis limits must be two different numbers, such as −3 3, not “{text}”.")
