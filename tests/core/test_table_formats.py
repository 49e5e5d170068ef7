"""The same rows in each format, written by that format's own library where it has one."""

import bz2
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from sklearn.datasets import dump_svmlight_file

from classifuse.core import ClassifuseError, load_scene
from classifuse.core.fitting.new_rows import feature_rows
from classifuse.core.scene.sampling import samples
from classifuse.core.tables.reader import read_table
from classifuse.core.tables.table import TableFile

X = np.random.default_rng(0).normal(size=(30, 5)).round(6)
Y = np.arange(30) % 3
FRAME = pd.DataFrame(X, columns=list("abcde")).assign(kind=Y)


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def cell_array(*matrices):
    cells = np.empty((1, len(matrices)), object)
    for index, matrix in enumerate(matrices):
        cells[0, index] = matrix
    return cells


def arff(row):
    attributes = "".join(f"@ATTRIBUTE '{name} x' REAL\n" for name in "abcde")
    rows = "".join(row([*x, y]) + "\n" for x, y in zip(X.tolist(), Y.tolist()))
    return f"% About\n@RELATION r\n{attributes}@ATTRIBUTE play {{0, 1, 2}}\n\n@DATA\n{rows}".encode()


def matlab(**variables):
    return written(lambda stream: scipy.io.savemat(stream, variables))


LIBSVM = written(lambda stream: dump_svmlight_file(X, Y, stream, zero_based=False))
APART, TWO_VIEWS = [1] * 5, [2, 3]
FILES = {
    "ARFF": (arff(lambda cells: ", ".join(map(str, cells))), APART),
    "sparse ARFF": (arff(lambda cells: "{" + ",".join(f"{i} {c}" for i, c in enumerate(cells) if c) + "}"), APART),
    "LIBSVM": (LIBSVM, APART),
    "LIBSVM from 0, packed": (bz2.compress(written(lambda stream: dump_svmlight_file(X, Y, stream))), APART),
    "Parquet": (written(FRAME.to_parquet), APART),
    "Parquet with lists": (written(FRAME.assign(tags=[[1, 2]] * 30).to_parquet), APART),
    "npz, split": (written(lambda stream: np.savez(stream, x_train=X, y_train=Y, x_test=-X, y_test=Y[::-1])), [5]),
    "npy": (written(lambda stream: np.save(stream, np.column_stack([X, Y]))), APART),
    "npy of records": (written(lambda stream: np.save(stream, FRAME.to_records(index=False))), APART),
    "npz": (written(lambda stream: np.savez(stream, y=Y, left=X[:, :2], right=X[:, 2:], notes=[1, 2])), TWO_VIEWS),
    "npz, one-hot": (written(lambda stream: np.savez_compressed(stream, X=X, y=np.eye(3)[Y])), [5]),
    "mat": (matlab(X1=X[:, :2], X2=scipy.sparse.csc_array(X[:, 2:]), gt=Y), TWO_VIEWS),
    "mat of cells, transposed": (matlab(X=cell_array(X[:, :2].T, X[:, 2:].T), Y=Y[:, None]), TWO_VIEWS),
    "mat of a structure": (matlab(data={"fea": X, "gnd": Y}), [5]),
    "mat, split into structures": (matlab(train={"X": X, "y": Y}, test={"X": X[:9], "y": Y[:9]}), [5]),
    "mat, a structure for each view": (matlab(audio={"X": X[:, :2]}, video={"X": X[:, 2:]}, y=Y), TWO_VIEWS),
    "npz with a strain": (written(lambda stream: np.savez(stream, stress=X[:, :2], strain=X[:, 2:], y=Y)), TWO_VIEWS),
    "npz with a list of rows": (written(lambda stream: np.savez(stream, X=X, y=Y, train_index=np.arange(20))), [5]),
    "npz, one-hot with names": (
        written(lambda stream: np.savez(stream, X=X, y=np.eye(3)[Y], class_names=["a", "b", "c"])),
        [5],
    ),
}


@pytest.fixture
def opened(tmp_path):
    def open_content(content):
        (tmp_path / "table").write_bytes(content)
        return load_scene(tmp_path / "table")

    return open_content


@pytest.mark.parametrize("kind", FILES)
def test_each_format_gives_the_rows_that_were_written(kind, opened):
    content, view_sizes = FILES[kind]
    scene = opened(content)
    np.testing.assert_allclose(samples(scene).x, X, rtol=1e-15)
    assert (samples(scene).y[:, 0] == Y).all() and scene.labels[0].names == ("0", "1", "2")
    assert [len(view.features) for view in scene.views] == view_sizes


@pytest.mark.parametrize("kind", ["Parquet", "npy", "npz", "mat", "LIBSVM from 0, packed"])
def test_a_file_that_was_cut_short_gets_a_message(kind, opened):
    with pytest.raises(ClassifuseError, match=r"cannot be read as|damaged"):
        opened(FILES[kind][0][:400])


def test_new_libsvm_rows_may_lack_the_last_features(opened):
    new = read_table(TableFile("new", b"1 2:0.5\n"))
    assert feature_rows(opened(LIBSVM).features, new).tolist() == [[0, 0.5, 0, 0, 0]]


def test_nothing_is_unpickled(opened):
    with pytest.raises(ClassifuseError, match="allow_pickle"):
        opened(written(lambda stream: np.savez(stream, X=X, y=Y.astype(object))))


def test_without_its_library_parquet_says_how_to_get_it(opened, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ClassifuseError, match="pip install pyarrow"):
        opened(FILES["Parquet"][0])


def test_a_refused_sheet_names_the_others(opened):
    book = openpyxl.Workbook()
    for row in X.tolist():
        book.active.append(row)
    book.create_sheet("Birds").append(["a"])
    with pytest.raises(ClassifuseError, match="Sheet, Birds"):
        opened(written(book.save))
