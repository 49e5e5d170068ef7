"""Charts and tables of numbers, described once. The window and the export only draw these descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..evaluation.engine import Scorecard
from ..evaluation.tally import Tally
from ..scene.palette import SYMBOLS
from ..scene.scene import Scene
from ..scene.slide import SweepResult
from .look import Look, heat_colours
from .panels import panels_of, shown_recipes

BAND_OPACITY = 0.16


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: tuple[tuple[float, str], ...] = ()  # values and their words; if there are none, the drawer picks them
    logarithmic: bool = False
    limits: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Series:
    """One curve."""

    title: str
    x: Array
    y: Array
    band: tuple[Array, Array] | None  # its low and high edges
    colour: str
    symbol: str | None  # one of `SYMBOLS`, drawn at each point
    dashed: bool = False
    strong: bool = False  # it is drawn thicker, and on top


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    series: list[Series]
    note: str
    handle: tuple[float, float] | None = None  # a point that is marked, and that the window lets the user drag


@dataclass(frozen=True, eq=False)
class Grid:
    """A table of short texts, which may be a heat map."""

    title: str
    columns: Sequence[str]
    rows: Sequence[str]
    cells: Sequence[Sequence[str]]
    heat: tuple[Array, Array] | None = None  # as from `heat_colours`
    strong: int | None = None  # a row to emphasise
    keys: Sequence[str] = ()  # a colour for each row, shown as a line before its name
    meanings: tuple[str, str] | None = None  # what the rows and the columns stand for


def error_chart(sweep: SweepResult, look: Look) -> Chart:
    x, symbols, series = np.array(sweep.values), list(SYMBOLS), []
    for index, curve in enumerate(sweep.curves):
        y, low, high = 100 * np.array([curve.errors, curve.low, curve.high])
        if curve.optimum:
            series.append(Series(curve.title, x, y, (low, high), look.ink, None, dashed=True))
        else:
            series.append(Series(curve.title, x, y, (low, high), look.series(index), symbols[index % len(symbols)]))
    across = Axis(sweep.quantity, tuple((value, f"{value:g}") for value in sweep.values), sweep.logarithmic)
    return Chart(across, Axis(sweep.measure), series, sweep.protocol)


def panel_scores(scene: Scene, card: Scorecard) -> dict[int, str]:
    """By panel, from the scores of `shown_recipes`."""
    word = "Cross-validated" if card.protocol.kind == "folds" else "Test"
    tallies = dict(zip(shown_recipes(scene), card.tests))
    return {
        index: f"{word} {tally.accuracy[panel.label]:.1%}"
        for index, panel in enumerate(panels_of(scene))
        if panel.recipe and isinstance(tally := tallies[panel.recipe], Tally)
    }


def confusion_grids(scene: Scene, tally: Tally, look: Look) -> list[Grid]:
    """One for each label."""
    grids = []
    for label, confusion, accuracy in zip(scene.labels, tally.confusions, tally.accuracy):
        colours = [look.ink] * len(confusion) if look.grey else look.colours(label)
        heat = heat_colours(confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1), colours, look)
        cells = [
            [str(count) if count else "" for count in counts] for counts in np.rint(confusion).astype(int).tolist()
        ]
        title = f"{label.name}: {accuracy:.1%}"
        grids.append(Grid(title, label.names, label.names, cells, heat, meanings=("True", "Predicted")))
    return grids
