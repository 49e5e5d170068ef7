"""The decision at one point, worked with real numbers."""

from dataclasses import dataclass

import numpy as np

from ..logspace import Array
from ..methods.recipes import fitted
from ..methods.registry import METHODS
from ..scene.scene import Scene

MOST_ROWS = 12


@dataclass(frozen=True, eq=False)
class Sheet:
    """A small table of probabilities. Its columns are a label's classes."""

    title: str
    label: int
    rows: tuple[str, ...]
    values: Array


@dataclass(frozen=True)
class Working:
    decision: str
    sheets: list[Sheet]
    notes: list[str]


def work_at(scene: Scene, point: Array) -> Working:
    found = fitted(scene, scene.recipe)
    model, query = found.model, found.query(point[None])
    names, method = [label.name for label in scene.labels], METHODS[scene.recipe.method.name]
    sheets, notes, choices = [], [], []
    for step in model.steps(query):
        rows = scene.labels[step.rows].names if isinstance(step.rows, int) else step.rows
        sheets.append(Sheet(step.title.format(*names), step.label, rows[:MOST_ROWS], step.values[:MOST_ROWS]))
        if len(rows) > MOST_ROWS:
            notes.append(f"Showing the first {MOST_ROWS} of {len(rows)} rows.")
    inconsistency = model.inconsistency(query)
    for index, (label, verdict) in enumerate(zip(scene.labels, model.decide(query))):
        if len(names) == 1:
            title, row = "Combined, and scaled to sum to 1" if method.uses_views else "Probabilities", "Score"
        elif inconsistency is not None and len(names) == 2:
            title, row = f"The equilibrium for {label.name}", "pq"[index]
        else:
            title, row = f"Probabilities for {label.name}", "p"
        sheets.append(Sheet(title, index, (row,), np.exp(verdict.log_proba.T)))
        chosen = label.names[int(verdict.labels[0])] + " (a tie)" * bool(verdict.tied[0])
        choices.append(f"{label.name}: {chosen}" if len(names) > 1 else chosen)
    if inconsistency is not None:
        notes.append(f"Inconsistency {inconsistency[0]:.2g}: 0 when the experts fit one joint model, at most 1.")
    return Working("; ".join(choices), sheets, notes)
