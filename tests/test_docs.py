"""The manual's examples run, as do those of every released manual, and what it points to exists."""

import doctest
import importlib
import re
import shlex
import shutil

import numpy as np
import pytest
from helpers import DATA, FROZEN, PROJECT, code_blocks

import classifuse
from classifuse.core.models.classifiers.catalogue import CLASSIFIERS
from classifuse.core.models.registry import METHODS
from classifuse.core.scene.settings import LAYER_PARAMS

DOCS = PROJECT / "docs"
RELEASED = FROZEN / "manual-1.0.md"


@pytest.mark.parametrize("page", [DOCS / "library.md", RELEASED], ids=["today", "released"])
def test_the_library_examples_run(cli, page):
    shutil.copy(DATA / "penguins.csv", ".")
    exec("\n".join(code_blocks(page, "python")), {})


@pytest.mark.parametrize("page", [DOCS / "command-line.md", RELEASED], ids=["today", "released"])
def test_the_commands_run(cli, page):
    shutil.copy(DATA / "penguins.csv", ".")
    for line in code_blocks(page, "console")[0].splitlines():
        assert cli(*shlex.split(line)[1:])[0] == 0, line


@pytest.mark.parametrize("page", [DOCS / "formats.md", RELEASED], ids=["today", "released"])
def test_the_scene_file_opens(page):
    scene = classifuse.decode_scene(code_blocks(page, "json")[0])
    assert len(np.unique(classifuse.decision_map(scene, 20, 20).labels)) == 2


@pytest.mark.parametrize("name", ["combine", "equilibrium", "load_scene", "FusionClassifier"])
def test_the_docstring_examples_run(name):
    result = doctest.testmod(importlib.import_module(getattr(classifuse, name).__module__))
    assert result.attempted and not result.failed


def test_the_methods_page_is_complete_and_its_table_points_to_real_code_and_tests():
    page = (DOCS / "methods.md").read_text("utf-8")
    assert all(f"`{name}`" in page for name in (*METHODS.built_in, *CLASSIFIERS.built_in))
    assert all(f"`{layer.name}`" in (DOCS / "formats.md").read_text("utf-8") for layer in LAYER_PARAMS)
    tests = "".join(path.read_text("utf-8") for path in (PROJECT / "tests/core").glob("test_*.py"))
    assert all(f"def {name}(" in tests for name in re.findall(r"`(test_\w+)`", page))
    for module, name in re.findall(r"`(\w+(?:\.\w+)+)\.(\w+)`", page):
        assert hasattr(importlib.import_module(f"classifuse.core.{module}"), name)


def test_links_lead_somewhere():
    for page in (PROJECT / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
