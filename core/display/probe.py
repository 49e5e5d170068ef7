"""The decision at one point, worked with real numbers."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..fitting.models import fitted
from ..models.registry import METHODS
from ..scene.scene import Scene

MOST_ROWS = 12


@dataclass(frozen=True, eq=False)
class ProbabilityTable:
    """A small table of probabilities. Its columns are a label's classes."""

    title: str
    label: int
    rows: tuple[str, ...]
    values: Array


@dataclass(frozen=True)
class WorkedDecision:
    decision: str
    tables: list[ProbabilityTable]
    notes: list[str]


def worked_decision(scene: Scene, point: Array) -> WorkedDecision:
    found = fitted(scene, scene.recipe)
    model, query = found.model, found.query(point[None])
    names, method = [label.name for label in scene.labels], METHODS[scene.recipe.method.name]
    tables, notes, choices = [], [], []
    for step in model.steps(query):
        rows = scene.labels[step.rows].names if isinstance(step.rows, int) else step.rows
        tables.append(
            ProbabilityTable(step.title.format(*names), step.label, rows[:MOST_ROWS], step.values[:MOST_ROWS])
        )
        if len(rows) > MOST_ROWS:
            notes.append(f"Showing the first {MOST_ROWS} of {len(rows)} rows.")
    inconsistency = model.inconsistency(query)
    for index, (label, decision) in enumerate(zip(scene.labels, model.decide(query))):
        if len(names) == 1:
            title, row = "Combined, and scaled to sum to 1" if method.uses_views else "Probabilities", "Score"
        elif inconsistency is not None and len(names) == 2:
            title, row = f"The equilibrium for {label.name}", "pq"[index]
        else:
            title, row = f"Probabilities for {label.name}", "p"
        tables.append(ProbabilityTable(title, index, (row,), np.exp(decision.log_proba.T)))
        chosen = label.names[int(decision.labels[0])]
        if decision.tied[0]:
            chosen += " (a tie)"
        choices.append(f"{label.name}: {chosen}" if len(names) > 1 else chosen)
    if inconsistency is not None:
        notes.append(f"Inconsistency {inconsistency[0]:.2g}: 0 when the experts fit one joint model, at most 1.")
    return WorkedDecision("; ".join(choices), tables, notes)
