"""The manual's examples run, and what it points to exists."""

import doctest
import importlib
import re
import shlex
import shutil

import numpy as np
import pytest
from helpers import DATA, PROJECT

from classifuse.core import decision_map
from classifuse.core.classifiers.catalogue import CLASSIFIERS
from classifuse.core.fusion import methods, rules
from classifuse.core.methods.registry import METHODS
from classifuse.core.scene.file import decode_scene
from classifuse.core.scene.settings import LAYERS

DOCS = PROJECT / "docs"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


def test_the_library_examples_run(cli):
    shutil.copy(DATA / "penguins.csv", ".")
    exec("\n".join(blocks("library.md", "python")), {})


def test_the_commands_run(cli):
    shutil.copy(DATA / "penguins.csv", ".")
    for line in blocks("command-line.md", "console")[0].splitlines():
        assert cli(*shlex.split(line)[1:])[0] == 0, line


def test_the_scene_file_opens():
    assert len(np.unique(decision_map(decode_scene(blocks("formats.md", "json")[0]), 20, 20).labels)) == 2


def test_the_added_rule_decides(monkeypatch):
    monkeypatch.setattr(methods, "RULES", {})
    exec(blocks("architecture.md", "python")[0], names := {})
    scores = np.log([[[0.9], [0.1]], [[0.29], [0.71]], [[0.29], [0.71]]])
    assert names["method"].title == "Quadratic rule"
    assert np.exp(rules.fuse(methods.RULES["quadratic"], scores, np.ones((3, 1)), None).log_proba[0]) == pytest.approx(
        0.49, abs=0.001
    )


@pytest.mark.parametrize("module", ["fusion.combine", "complementary.equilibrium", "sources", "estimators.classifiers"])
def test_the_docstring_examples_run(module):
    result = doctest.testmod(importlib.import_module(f"classifuse.core.{module}"))
    assert result.attempted and not result.failed


def test_the_methods_page_is_complete_and_its_table_points_to_real_code_and_tests():
    page = (DOCS / "methods.md").read_text("utf-8")
    assert all(f"`{name}`" in page for name in (*METHODS, *CLASSIFIERS))
    assert all(f"`{layer.name}`" in (DOCS / "formats.md").read_text("utf-8") for layer in LAYERS)
    tests = "".join(path.read_text("utf-8") for path in (PROJECT / "tests/core").glob("test_*.py"))
    assert all(f"def {name}(" in tests for name in re.findall(r"`(test_\w+)`", page))
    for module, name in re.findall(r"`(\w+\.\w+)\.(\w+)`", page):
        assert hasattr(importlib.import_module(f"classifuse.core.{module}"), name)


def test_links_lead_somewhere():
    for page in (PROJECT / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
