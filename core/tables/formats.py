"""Formats that declare their own columns: ARFF, LIBSVM and Parquet."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas

from ..base.errors import ClassifuseError
from ..base.limits import CELLS, COLUMNS, ROWS
from .column import Column
from .frames import frame_tables
from .table import Table, TableFile

_ARFF = re.compile(r"^\s*@relation\s", re.IGNORECASE | re.MULTILINE)
_DATE = re.compile(r"^([ \t]*@attribute\s.*\s)date\b[^{}\n]*$", re.IGNORECASE | re.MULTILINE)  # the library has none
_LIBSVM = re.compile(rb"(?:#[^\n]*\n|\s)*+[+-]?[\d.]+(?: qid:\d+)?[ \t]+\d+:[-+\d.eE]+(?:[ \t]+\d+:[-+\d.eE]+)*+\s*?\n")


@contextmanager
def reading(file: TableFile, kind: str) -> Iterator[None]:
    """Words what a library raises over a damaged file. Each has exceptions of its own."""
    try:
        yield
    except ClassifuseError:
        raise
    except MemoryError as error:
        raise ClassifuseError(f"{file.name} is damaged, or too large for the memory.") from error
    except Exception as error:
        raise ClassifuseError(f"{file.name} cannot be read as {kind}: {str(error).rstrip('.')}.") from error


def check_size(n_rows: int, n_columns: int, file: TableFile) -> None:
    if not n_rows or not n_columns:
        raise ClassifuseError(f"{file.name} has no rows.")
    ROWS.check(n_rows, file.name)
    COLUMNS.check(n_columns, file.name)
    CELLS.check(n_rows * n_columns, file.name)


def is_arff(text: str) -> bool:
    return "@" in text[:200_000] and _ARFF.search(text[:200_000]) is not None


def read_arff(text: str, file: TableFile) -> Table:
    """The label is the attribute called class, or else the last."""
    from sklearn.externals import _arff as arff  # its kept copy of liac-arff, which itself has no wheel

    CELLS.check(text.count("\n") * len(re.findall("(?i)@attribute", text)) // 2, file.name, exact=False)
    with reading(file, "ARFF"):
        try:
            found = arff.loads(_DATE.sub(r"\1string", text))
        except arff.ArffException as error:  # it cannot word itself if the line holds a %
            raise ValueError(error.message.replace("%d", str(error.line))) from error
    attributes = found["attributes"]
    check_size(len(found["data"]), len(attributes), file)
    frame = pandas.DataFrame(found["data"], dtype=object)
    columns = []
    for index, (name, kind) in enumerate(attributes):
        nominal = isinstance(kind, list)
        cells = frame[index] if nominal or kind == "STRING" else frame[index].astype(float)
        columns.append(replace(Column.of(name, cells, "."), nominal=nominal))
    label = next((index for index, column in enumerate(columns) if column.name.lower() == "class"), -1)
    if columns[label].nominal:
        columns[label] = replace(columns[label], role="label")
    return Table(file, columns, np.arange(1, len(frame) + 1))


def is_libsvm(content: bytes) -> bool:
    return _LIBSVM.match(content[:1_000_000] + b"\n") is not None


def read_libsvm(content: bytes, file: TableFile) -> Table:
    from sklearn.datasets import load_svmlight_file

    with reading(file, "LIBSVM"):
        x, y = load_svmlight_file(io.BytesIO(content), zero_based=True)
    check_size(x.shape[0], x.shape[1], file)
    dense = x.toarray(order="F")
    first = 0 if (x.indices == 0).any() else 1
    columns = [Column(f"feature {index}", dense[:, index]) for index in range(first, x.shape[1])]
    return Table(file, [Column("label", y, role="label"), *columns], np.arange(1, len(y) + 1), sparse=True)


def read_parquet(content: bytes, file: TableFile) -> Table:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise ClassifuseError(f"{file.name} is a Parquet file. To read it, run: pip install pyarrow") from error

    with reading(file, "Parquet"):
        stored = ParquetFile(io.BytesIO(content))
        check_size(stored.metadata.num_rows, stored.metadata.num_columns, file)
        table = frame_tables({file.name: stored.read().to_pandas()})[file.name]
    return replace(table, file=file)
