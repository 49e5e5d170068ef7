"""Tables from numpy's and MATLAB's files. Each matrix is a view, and nothing is unpickled."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Mapping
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

_LABEL = re.compile(r"(.*_)?(y|gt|gnd|(ground_?)?truth|(true_?)?labels?|targets?|class(es)?)(_.*)?", re.IGNORECASE)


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


def _arrays(name: str, value: Any) -> dict[str, Any]:
    """The arrays in a variable, which may be a structure or a cell array."""
    if isinstance(value, Mapping):
        return {key: array for field, part in value.items() for key, array in _arrays(field, part).items()}
    if isinstance(value, list) or (getattr(value, "dtype", None) == np.dtype(object) and np.ndim(value.flat[0])):
        cells = enumerate(value if isinstance(value, list) else value.flat, 1)
        return {key: array for number, cell in cells for key, array in _arrays(f"{name}{number}", cell).items()}
    if not np.ndim(value):
        return {}
    if value.dtype.names:
        return {field: value[field] for field in value.dtype.names}
    return {name: value.reshape(-1) if name and value.ndim == 2 and 1 in value.shape else value}


def _n_rows(arrays: Mapping[str, Any]) -> int:
    """The labels' length, or else the one that most arrays have."""
    labels = [array.shape[0] for name, array in arrays.items() if array.ndim == 1 and _LABEL.fullmatch(name)]
    return int(max(labels) if labels else Counter(array.shape[0] for array in arrays.values()).most_common(1)[0][0])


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
        return [replace(column, role="label") if _LABEL.fullmatch(name) else column]
    if _LABEL.fullmatch(name) and np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all():
        return [Column(name, array.argmax(axis=1).astype(float), role="label")]
    frame, prefix = pandas.DataFrame(array.reshape(n_rows, -1)), f"{name}_" if name else "column "
    return [replace(Column.of(f"{prefix}{index + 1}", frame[index], "."), view=name) for index in frame]


def _table(variables: Mapping[str, Any], file: TableFile) -> Table:
    arrays = _arrays("", variables)
    if not arrays:
        raise ClassifuseError(f"{file.name} holds no arrays.")
    training = {name: array for name, array in arrays.items() if "train" in name.lower()} or arrays
    n_rows = _n_rows(training)
    fitting = {name: array for name, array in training.items() if n_rows in (array.shape[0], array.shape[-1])}
    check_size(n_rows, sum(int(np.prod(array.shape)) for array in fitting.values()) // max(n_rows, 1), file)
    columns = [column for name, array in fitting.items() for column in _columns(name, array, n_rows)]
    others = [f"{name} ({'×'.join(map(str, array.shape))})" for name, array in arrays.items() if name not in fitting]
    notes = (
        [Note(f"Left out of {file.name}, as not of the same {n_rows:,} rows: {listing(others, 8)}.")] if others else []
    )
    return Table(file, columns, np.arange(1, n_rows + 1), notes=tuple(notes))
