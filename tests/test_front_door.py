import ast
import inspect
import re
import subprocess
import sys
from collections import Counter
from importlib.metadata import version

import numpy as np
import pytest
from helpers import PROJECT
from sklearn.linear_model import LogisticRegression

import classifuse

SOURCES = [path for folder in ("app", "core") for path in (PROJECT / folder).rglob("*.py")]


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout


def test_the_package_runs_as_a_module_and_knows_its_version():
    assert python("-m", "classifuse", "--version").split() == ["classifuse", classifuse.__version__]
    assert classifuse.__version__ == version("classifuse")


def test_the_heavy_libraries_load_only_when_needed():
    code = (
        "import sys, classifuse; classifuse.decision_map(classifuse.load_scene('matrix'), 9, 9); classifuse.rank;"
        "classifuse.register_rule; print(*{name.split('.')[0] for name in sys.modules})"
    )
    loaded = python("-c", code).split()
    assert "numpy" in loaded and not {"PySide6", "pyqtgraph", "sklearn", "matplotlib", "pandas"} & set(loaded)


def test_every_public_name_of_the_core_is_at_the_top():
    from classifuse import core
    from classifuse.core import estimators

    for module in (core, estimators):
        assert all(getattr(classifuse, name) is getattr(module, name) for name in module.__all__)
    assert {*core.__all__, *estimators.__all__} < set(dir(classifuse))
    assert not hasattr(classifuse, "misspelt")


@pytest.mark.parametrize("name", sorted(set(classifuse.__all__) - {"__version__", "report", "Scene"}))
def test_a_public_name_documents_each_parameter_as_numpydoc_does(name):
    public = getattr(classifuse, name)
    section = inspect.getdoc(public).split("Parameters\n----------\n")[1]
    documented = re.findall(r"\w+", " ".join(re.findall(r"^(?:\*\*\w+|[\w, ]+(?= : ))", section, re.MULTILINE)))
    assert set(inspect.signature(public).parameters) <= set(documented)


def test_fitted_estimators_show_their_parts():
    x, y = np.random.default_rng(0).normal(size=(60, 3)), np.column_stack([np.arange(60) % 2, np.arange(60) % 3])
    fusion = classifuse.FusionClassifier([LogisticRegression(), "lda"], [[0, 1], [2]]).fit(x, y[:, 0])
    np.testing.assert_allclose(fusion.estimators_[0].coef_, LogisticRegression().fit(x[:, :2], y[:, 0]).coef_)
    alone = classifuse.FusionClassifier(views=[[2]]).fit(x, y[:, 0]).predict_proba(x)
    np.testing.assert_allclose(fusion.estimators_[1].predict_proba(x[:, 2:]), alone)
    counts = [
        len(model.fit(x, y).estimators_)
        for model in (
            classifuse.ComplementaryClassifier(),
            classifuse.ComplementaryClassifier(experts="hint"),
            classifuse.SharedStructureClassifier(),
            classifuse.MethodClassifier("hierarchical"),
        )
    ]
    assert counts == [5, 2, 1, 3]


def test_no_two_types_share_a_name():
    trees = [ast.parse(path.read_text("utf-8")) for path in SOURCES]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert names and [name for name, count in names.items() if count > 1] == []


def test_the_core_names_no_command_line_option():
    for path in (PROJECT / "core").rglob("*.py"):
        assert not re.search(r"[ (`\"]--[a-z]", path.read_text("utf-8")), path.name
