"""The decision at one point, worked with real numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.logspace import log
from ..fitting.models import fitted
from ..models.model import Decision, Exchange, WorkedStep
from ..models.registry import METHODS
from ..scene.odds import OddsFrame
from ..scene.plane import frames
from ..scene.scene import Scene
from .charts import Grid
from .look import Look, heat_colours

MOST_ROWS = 12
MOST_CLASSES = 4  # so that every probability has room to be written out
MOST_FEATURES = 6


@dataclass(frozen=True, eq=False)
class Probe:
    """A point that is being looked at."""

    point: Array  # in all the features; NaN is a gap
    plane: int  # a position in `frames(scene)`
    place: Array  # on that plane
    sample: int | None = None  # its row among the scene's points, or −1 for a blob's; None for an assumed point


@dataclass(frozen=True, eq=False)
class ProbabilityTable:
    """A small table of probabilities. Its columns are some of a label's classes."""

    title: str
    label: int
    classes: list[int]
    rows: tuple[str, ...]
    values: Array
    logs: Array  # of their sizes, which keep what underflows
    row_classes: tuple[int, list[int]] | None = None  # a label and its classes, if each column is shared among those

    def heat(self, scene: Scene, look: Look) -> tuple[Array, Array]:
        """Each cell has the colour of the class whose probability it is."""
        label, classes = self.row_classes or (self.label, self.classes)
        shares, colours = self.values.clip(0, 1), look.colours(scene.labels[label])
        fills, dark = heat_colours(shares.T if self.row_classes else shares, [colours[n] for n in classes], look)
        return (fills.swapaxes(0, 1), dark.T) if self.row_classes else (fills, dark)

    def cells(self) -> list[list[str]]:
        return [list(map(probability_cell, *row)) for row in zip(self.values.tolist(), self.logs.tolist())]


@dataclass(frozen=True)
class WorkedDecision:
    decision: str
    tables: list[ProbabilityTable]
    notes: list[str]
    exchange: Exchange | None = None


def probability_cell(value: float, logarithm: float) -> str:
    """However small, only an exact zero reads 0."""
    sign = "−" if value < 0 else ""  # the sum rule's prior term
    if not logarithm > -math.inf:
        return "0"
    if logarithm >= math.log(0.001):
        return f"{sign}{abs(value):.3f}"
    power, fraction = divmod(logarithm / math.log(10), 1)
    digit = round(10**fraction)
    return f"{sign}{digit}e{power:.0f}" if digit < 10 else f"{sign}1e{power + 1:.0f}"


def _contenders(steps: Sequence[WorkedStep], label: int, decision: Decision) -> list[int]:
    """The winner, and the classes that the result or the experts favour most. So a vetoed class is among them."""
    support = np.exp(decision.log_proba[:, 0])
    for step in steps[:2]:
        if step.rows == label:
            support = support + np.nan_to_num(step.values).mean(axis=1)
        elif isinstance(step.rows, tuple) and len(step.values) > 1:
            support = support + np.nan_to_num(step.values).mean(axis=0)
    order = np.lexsort([-decision.log_proba[:, 0], -support.round(3), np.arange(len(support)) != decision.labels[0]])
    return sorted(order[:MOST_CLASSES].tolist())


def _table(scene: Scene, step: WorkedStep, shown: list[list[int]]) -> ProbabilityTable:
    """`shown` has the classes that there is room for, by label."""
    if isinstance(step.rows, int):
        names, rows, row_classes = scene.labels[step.rows].names, shown[step.rows], (step.rows, shown[step.rows])
    else:
        names, rows, row_classes = step.rows, list(range(len(step.rows)))[:MOST_ROWS], None
    part, logs = np.ix_(rows, shown[step.label]), log(np.abs(step.values)) if step.logs is None else step.logs
    title = step.title.format(*(label.name for label in scene.labels))
    values, row_names = np.nan_to_num(step.values[part]), tuple(names[row] for row in rows)
    return ProbabilityTable(title, step.label, shown[step.label], row_names, values, logs[part], row_classes)


def worked_decision(scene: Scene, point: Array) -> WorkedDecision:
    found = fitted(scene, scene.recipe)
    model, query = found.model, found.query(point[None])
    names, method = [label.name for label in scene.labels], METHODS[scene.recipe.method.name]
    steps, decisions, inconsistency = model.steps(query), model.decide(query), model.inconsistency(query)
    shown = [_contenders(steps, index, decision) for index, decision in enumerate(decisions)]
    tables, notes, choices = [], [], []
    for step in steps:
        tables.append(_table(scene, step, shown))
        if isinstance(step.rows, tuple) and len(step.rows) > MOST_ROWS:
            notes.append(f"Showing the first {MOST_ROWS} of {len(step.rows)} rows.")
    exchange = model.exchange(query)
    for index, (label, decision) in enumerate(zip(scene.labels, decisions)):
        if len(names) == 1:
            title, row = "Combined, and scaled to sum to 1" if method.uses_views else "Probabilities", "Score"
        elif exchange:
            title, row = f"The guess for {label.name}", "pq"[index]
        else:
            title, row = f"Probabilities for {label.name}", "p"
        logs = decision.log_proba[shown[index]].T
        tables.append(ProbabilityTable(title, index, shown[index], (row,), np.exp(logs), logs))
        chosen = label.names[int(decision.labels[0])]
        if decision.tied[0]:
            chosen += " (a tie)"
        choices.append(f"{label.name}: {chosen}" if len(names) > 1 else chosen)
        if len(label.classes) > MOST_CLASSES:
            notes.append(f"Showing the {MOST_CLASSES} strongest of the {len(label.classes)} classes of {label.name}.")
    if inconsistency is not None:
        notes.append(f"Inconsistency {inconsistency[0]:.2g}: 0 when the experts fit one joint model, at most 1.")
    return WorkedDecision("; ".join(choices), tables, notes, exchange)


def _sample_title(scene: Scene, row: int) -> str:
    points = scene.points
    if points is None or not 0 <= row < scene.n_points:
        return "This sample"
    name = f"Sample {row + 1:,}"
    if points.ids and (own := points.ids.array[row].tobytes().rstrip(b"\0")):
        name = f"{points.id_name} {own.decode(errors='replace')}"
    return f"{name}: truly {scene.cell_name(tuple(points.classes.array[row].tolist()))}"


def feature_grid(scene: Scene, probe: Probe) -> Grid | None:
    """The sample's own features, or those that were assumed; of many, the ones that make up most of the plane."""
    planes, size = frames(scene), len(scene.features)
    frame = planes[min(probe.plane, len(planes) - 1)]
    if size == 2 or (isinstance(frame, OddsFrame) and probe.sample is None):  # the working shows all there is
        return None
    shares = np.abs(frame.directions * frame.basis).sum(axis=0)
    features = sorted(np.argsort(-shares, kind="stable")[:MOST_FEATURES].tolist())
    title = "Features assumed here" if probe.sample is None else _sample_title(scene, probe.sample)
    if size > MOST_FEATURES:
        title += f" ({MOST_FEATURES} of {size:,})"
    values = probe.point.copy()
    values[scene.categories] = values[scene.categories].round(5) + 0  # an assumed 0 comes with rounding errors
    cells = [["a gap" if np.isnan(value) else f"{value:.5g}"] for value in values[features]]
    return Grid(title, [], [scene.features[index].name for index in features], cells)
