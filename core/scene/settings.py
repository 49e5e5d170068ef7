"""The layers and the figure style that a scene saves."""

import re

from ..errors import IMAGE_SIDE, LARGEST_VALUE, ClassifuseError
from ..params import Param, parse_numbers

LAYERS = (
    Param("shading", "Confidence shading", True, "Fade the regions where the method is unsure."),
    Param("samples", "Samples", True, "Draw the training samples."),
    Param("blobs", "Blob outlines", True, "Draw each blob's ellipse, two spreads from its centre."),
    Param("strips", "View strips", True, "Show along the edges what each one-feature view believes."),
    Param("bayes", "Bayes boundary", False, "Dash the best possible boundary, for a designed scene."),
    Param("errors", "Misclassified samples", False, "Ring the training samples that the method gets wrong."),
    Param(
        "elsewhere",
        "Samples that differ from the slice",
        True,
        "Hollow out a sample whose own prediction, from all its features, is not the region behind it.",
    ),
    Param("test", "Test samples", False, "Draw fresh or held-out samples as small dots."),
    Param("ties", "Ties and undecided points", True, "Hatch the points where no one class is best."),
    Param("experts", "Each expert's boundaries", False, "Draw the boundaries of the classifiers being combined."),
    Param(
        "inconsistency",
        "Inconsistency",
        False,
        "Tint the points where a chain's experts contradict each other.",
    ),
)

FIGURE = (
    Param("title", "Title", "", "Printed above the figure."),
    Param("width", "Width (mm)", 160.0, "The width on the page.", 30, 1000),
    Param("height", "Height (mm)", 0.0, "The height on the page.", 0, 1000, zero="Automatic"),
    Param("dpi", "Resolution (dpi)", 300, "Pixels to the inch, for PNG.", 30, 2400),
    Param("pixels", "Size in pixels", "", "Such as 1600x1200. It overrides the height and the resolution."),
    Param("font_size", "Font size (pt)", 9.0, "The size of the axis titles.", 4, 40),
    Param("x_title", "x axis title", "", "Leave empty for the feature's name."),
    Param("x_limits", "x axis limits", "", "Two numbers, such as −3 3. Leave empty to match the screen."),
    Param("x_reversed", "Reverse the x axis", False, "Values grow to the left, on screen too."),
    Param("y_title", "y axis title", "", "Leave empty for the feature's name."),
    Param("y_limits", "y axis limits", "", "Two numbers, such as −3 3. Leave empty to match the screen."),
    Param("y_reversed", "Reverse the y axis", False, "Values grow downwards, on screen too."),
    Param("legend", "Legend", True, "Name the classes and layers under the plots."),
    Param("letters", "Panel letters", False, "Number the panels (a), (b), …"),
    Param("transparent", "Transparent background", False, "Leave the margins unpainted."),
    Param("greyscale", "Greyscale, for print", False, "Tell the classes apart by grey level and symbol."),
    Param(
        "embed_rows",
        "Store imported rows in a PNG",
        False,
        "Lets the PNG reopen as this scene. Anyone who has the picture can then read the rows.",
    ),
)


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
