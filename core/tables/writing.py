"""Tables out: samples and predictions as CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..jobs import checkpoint
from ..logspace import Array
from ..methods.recipes import fitted
from ..scene.sampling import held_out, samples
from ..scene.scene import Scene

Columns = list[tuple[str, Array]]


def safe_text(text: str) -> str:
    """A spreadsheet would run text that starts like a formula. A leading apostrophe stops that."""
    formula = text.lstrip()[:1] in ("=", "+", "-", "@") or text[:1] in ("\t", "\r")
    return "'" + text if formula and not re.fullmatch(r"[+-]\d+(\.\d+)?", text) else text


def _encoded(text: str) -> bytes:
    # Excel needs the byte-order mark to read anything but ASCII as UTF-8.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _csv_text(rows: Iterable[Sequence[Any]]) -> str:
    stream = io.StringIO()
    cells = ([safe_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows(cells)
    return stream.getvalue()


def rows_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    return _encoded(_csv_text(rows))


def _columns_csv(columns: Columns) -> bytes:
    """Text columns must come from `_named`. Formatting a column at a time is several times faster."""
    import msgspec

    def cells(values: Array) -> list[str]:
        if values.dtype == object:
            return list(values)
        return msgspec.json.encode(values.tolist()).decode()[1:-1].replace("null", "").split(",")

    parts, total = [_csv_text([[name for name, _ in columns]])], len(columns[0][1])
    step = 1_000_000 // len(columns) + 1
    for start in range(0, total, step):
        checkpoint("Writing", start / total)
        block = [cells(values[start : start + step]) for _, values in columns]
        parts.append("\n".join(map(",".join, zip(*block))) + "\n")
    return _encoded("".join(parts))


def _named(names: Sequence[str], positions: Array) -> Array:
    return np.asarray(np.array([_csv_text([[name]])[:-1] for name in names], object)[positions])


def _sample_columns(scene: Scene) -> tuple[Columns, Array]:
    data = samples(scene)
    columns = [(label.name, _named(label.names, classes)) for label, classes in zip(scene.labels, data.y.T)]
    columns += [(feature.name, values) for feature, values in zip(scene.features, data.x.T)]
    if scene.points and data.groups is not None:
        columns.append((scene.points.group_name or "group", data.groups))
    if (test := held_out(scene)) is not None:
        columns.append(("split", _named(["train", "test"], test.astype(int))))
    return columns, data.x


def _prediction_columns(scene: Scene, x: Array, prefix: str) -> Columns:
    found = fitted(scene, scene.recipe).predict(x, probabilities=True)
    columns = [
        (prefix + label.name, _named(label.names, chosen)) for label, chosen in zip(scene.labels, found.labels.T)
    ]
    for label, log_proba in zip(scene.labels, found.log_proba):
        columns += [(f"P({label.name}={name})", np.exp(values)) for name, values in zip(label.names, log_proba.T)]
    return [*columns, ("tied", found.tied.any(axis=1).astype(int))]


def samples_csv(scene: Scene) -> bytes:
    return _columns_csv(_sample_columns(scene)[0])


def sample_predictions_csv(scene: Scene) -> bytes:
    """The scene's samples beside its method's predictions for them. Training rows flatter a method."""
    columns, x = _sample_columns(scene)
    return _columns_csv(columns + _prediction_columns(scene, x, "predicted "))


def predictions_csv(scene: Scene, x: Array) -> bytes:
    """One line for each row of `x`, in order."""
    return _columns_csv(_prediction_columns(scene, x, ""))
