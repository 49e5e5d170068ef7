"""Tables from numpy's and MATLAB's files. Each matrix is a view, and nothing is unpickled."""

import io
import re
import statistics
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas

from ..base.errors import ClassifuseError
from ..base.limits import FILE_BYTES
from ..base.names import listing
from ..base.process import isolated
from .column import Column
from .formats import check_size, reading
from .table import Note, Table, TableFile
from .vocabulary import LABEL_ARRAY

_TRAINING = re.compile(r"(?<![sS])train|Train|TRAIN")  # and not “strain” or “constraint”

Address = tuple[str, ...]  # a variable's name, and then the fields that lead to an array


def is_numpy(content: bytes) -> bool:
    first_member = content[30 : 30 + int.from_bytes(content[26:28], "little")]
    return content.startswith(b"\x93NUMPY") or (content.startswith(b"PK\x03\x04") and first_member.endswith(b".npy"))


def read_numpy(content: bytes, file: TableFile) -> Table:
    with reading(file, "numpy arrays"):
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                FILE_BYTES.check(sum(member.file_size for member in archive.infolist()), file.name)
        stored = np.load(io.BytesIO(content), allow_pickle=False)
        return _table({"": stored} if isinstance(stored, np.ndarray) else dict(stored), file)


def read_matlab(content: bytes, file: TableFile) -> Table:
    """Read in another process, because a damaged file can crash the library."""
    from scipy.io import loadmat

    with reading(file, "a MATLAB file"):
        try:
            stored = isolated(partial(loadmat, io.BytesIO(content), simplify_cells=True, spmatrix=False))
        except ClassifuseError as error:
            raise ClassifuseError(f"{file.name} is a damaged MATLAB file, or too large for the memory.") from error
        return _table({name: value for name, value in stored.items() if not name.startswith("__")}, file)


def _arrays(address: Address, value: Any) -> Iterator[tuple[Address, Any]]:
    """The arrays in a variable, which may be a structure or a cell array."""
    dtype = getattr(value, "dtype", None)
    if isinstance(value, Mapping):
        for field, part in value.items():
            yield from _arrays((*address, field), part)
    elif isinstance(value, list) or (dtype == np.dtype(object) and np.ndim(value.flat[0])):
        for number, cell in enumerate(value if isinstance(value, list) else value.flat, 1):
            yield from _arrays((*address[:-1], f"{address[-1]}{number}"), cell)
    elif not np.ndim(value):
        return
    elif value.dtype.names:
        for field in value.dtype.names:
            yield (*address, field), value[field]
    elif address[-1] and value.ndim == 2 and 1 in value.shape:
        yield address, value.reshape(-1)
    else:
        yield address, value


def _named_arrays(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Each under its own name; or, if two structures have the same fields, under its whole address."""
    found = list(_arrays((), variables))
    for name_of in (lambda address: address[-1], "_".join):
        arrays = {name_of(address): array for address, array in found}
        if len(arrays) == len(found):
            return arrays
    raise ValueError("two of its arrays go by one name")


def _is_one_hot(array: Any) -> bool:
    if not isinstance(array, np.ndarray) or array.ndim != 2:
        return False
    return bool(np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all())


def _n_rows(arrays: Mapping[str, Any]) -> int:
    """The labels' length, or else the one that most arrays have."""
    labels = [array for name, array in arrays.items() if LABEL_ARRAY.fullmatch(name)]
    lengths = [max(array.shape) for array in labels if array.ndim == 1 or _is_one_hot(array) or _is_one_hot(array.T)]
    return int(max(lengths) if lengths else statistics.mode(array.shape[0] for array in arrays.values()))


def _training_arrays(arrays: dict[str, Any]) -> dict[str, Any]:
    """Those that are named for training, unless they are only lists of rows, such as train_index."""
    named = {name: array for name, array in arrays.items() if _TRAINING.search(name)}
    has_data = any(array.ndim > 1 or LABEL_ARRAY.fullmatch(name) for name, array in named.items())
    return named if has_data else arrays


def _columns(name: str, array: Any, n_rows: int) -> list[Column]:
    if array.dtype.kind == "c":
        raise ClassifuseError(f"The array “{name}” holds complex numbers.")
    array = array if array.shape[0] == n_rows else array.T
    if hasattr(array, "toarray"):
        array.check_format()  # its indices are otherwise trusted
        array = array.toarray()
    array = array.astype({"S": str, "f": float}.get(array.dtype.kind, array.dtype.newbyteorder("=")), copy=False)
    if array.ndim == 1:
        column = Column.of(name or "column 1", pandas.Series(array), ".")
        return [replace(column, role="label") if LABEL_ARRAY.fullmatch(name) else column]
    if LABEL_ARRAY.fullmatch(name) and _is_one_hot(array):
        return [Column(name, array.argmax(axis=1).astype(float), role="label")]
    frame, prefix = pandas.DataFrame(array.reshape(n_rows, -1)), f"{name}_" if name else "column "
    return [replace(Column.of(f"{prefix}{index + 1}", frame[index], "."), view=name) for index in frame]


def _table(variables: Mapping[str, Any], file: TableFile) -> Table:
    arrays = _named_arrays(variables)
    if not arrays:
        raise ClassifuseError(f"{file.name} holds no arrays.")
    training = _training_arrays(arrays)
    n_rows = _n_rows(training)
    fitting = {name: array for name, array in training.items() if n_rows in (array.shape[0], array.shape[-1])}
    check_size(n_rows, sum(int(np.prod(array.shape)) for array in fitting.values()) // max(n_rows, 1), file)
    columns = [column for name, array in fitting.items() for column in _columns(name, array, n_rows)]
    others = [f"{name} ({'×'.join(map(str, array.shape))})" for name, array in arrays.items() if name not in fitting]
    notes = (
        [Note(f"Left out of {file.name}, as not of the same {n_rows:,} rows: {listing(others, 8)}.")] if others else []
    )
    return Table(file, columns, np.arange(1, n_rows + 1), notes=tuple(notes))
