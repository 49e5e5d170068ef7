"""The four charts that judge probabilities, and the points on them that can be dragged."""

from collections.abc import Callable

import numpy as np

from ..evaluation.probability_curves import MethodCurves, ProbabilityCurves, Trace
from ..scene.palette import SYMBOLS
from ..scene.recipe import Recipe
from ..scene.recipes import without_operating_point
from ..scene.scene import Scene
from .charts import Axis, Chart, Grid, Series
from .look import Look
from .panels import tiles_of

CHART_NAMES = ROC, PRECISION, RELIABILITY, REJECTION = (
    "ROC",
    "Precision and recall",
    "Reliability",
    "Error against rejection",
)
UNIT = (0.0, 1.0)
FEWEST_IN_A_BIN = 5  # a share of fewer rows is mostly noise


def curve_recipes(scene: Scene) -> list[Recipe]:
    """The scene's method, and then the rivals that Compare shows."""
    rivals = [tile.recipe for tile in tiles_of(scene) if tile.recipe]
    own = without_operating_point(scene.recipe)
    return [scene.recipe, *dict.fromkeys(r for r in map(without_operating_point, rivals) if r != own)]


def _reached(trace: Trace, index: int) -> tuple[float, float]:
    return float(trace.x[index]), float(trace.y[index])


def operating_place(scene: Scene, curves: MethodCurves) -> tuple[float, float]:
    """Where on the ROC chart the scene's decisions lie."""
    point = scene.recipe.operating_point
    if point is None or point.focus != scene.in_question or point == curves.recipe.operating_point:
        return curves.operating
    return _reached(curves.roc, int(np.abs(curves.roc.at - point.log_odds).argmin()))


def nearest_threshold(trace: Trace, place: tuple[float, float]) -> float:
    return float(trace.at[np.hypot(trace.x - place[0], trace.y - place[1]).argmin()])


def reject_for(trace: Trace, share: float) -> float:
    """The reject threshold that turns away about this share of the rows."""
    return float(trace.at[np.abs(trace.x - share).argmin()])


def _well_filled(trace: Trace) -> Trace:
    kept = trace.at >= min(FEWEST_IN_A_BIN, trace.at.max())
    return Trace(trace.x[kept], trace.y[kept], trace.at[kept])


def curve_colour(index: int, look: Look) -> str:
    """The scene's own method has the ink, so that it is never taken for a class."""
    return look.ink if index == 0 else look.series(index - 1)


def curve_charts(scene: Scene, curves: ProbabilityCurves, look: Look) -> list[Chart]:
    """ROC, precision and recall, reliability, and rejection."""
    own, symbols = curves.methods[0], list(SYMBOLS)

    def series(trace_of: Callable[[MethodCurves], Trace], marked: bool = False) -> list[Series]:
        found = []
        for index, method in enumerate(curves.methods):
            trace, symbol = trace_of(method), symbols[index % len(symbols)] if marked else None
            title = f"{method.title} (AUC {method.auc:.3f})"
            found.append(Series(title, trace.x, trace.y, None, curve_colour(index, look), symbol, strong=index == 0))
        return found

    def axis(title: str) -> Axis:
        return Axis(title, limits=UNIT)

    diagonal = Series("", np.array(UNIT), np.array(UNIT), None, look.faint, None, dashed=True)
    reject_place = _reached(
        own.rejection, min(int(own.rejection.at.searchsorted(scene.reject)), len(own.rejection.x) - 1)
    )
    sure, happens = "Probability of the likeliest class", "Share that is right"
    if curves.binary:
        sure, happens = f"Probability of {curves.class_name}", f"Share that is {curves.class_name}"
    return [
        Chart(
            axis("False positive rate"),
            axis("True positive rate"),
            [*series(lambda method: method.roc), diagonal],
            f"{ROC} for {curves.class_name}",
            operating_place(scene, own),
        ),
        Chart(
            axis("Recall"),
            axis("Precision"),
            series(lambda method: method.precision),
            f"{PRECISION} for {curves.class_name}",
        ),
        Chart(
            axis(sure),
            axis(happens),
            [*series(lambda method: _well_filled(method.reliability), marked=True), diagonal],
            RELIABILITY,
        ),
        Chart(
            axis("Rejected share"),
            Axis("Error on the rest"),
            series(lambda method: method.rejection),
            REJECTION,
            reject_place,
        ),
    ]


def curve_summary(curves: ProbabilityCurves, look: Look) -> Grid:
    cells = [
        [f"{value:.3f}" for value in (method.auc, method.average_precision, method.calibration_error)]
        for method in curves.methods
    ]
    titles = [method.title for method in curves.methods]
    keys = [curve_colour(index, look) for index in range(len(titles))]
    return Grid("", ["AUC", "Avg. precision", "Calib. error"], titles, cells, keys=keys)
