import os

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["MPLBACKEND"] = "Agg"
# The tests run a process on each core already. More threads would spin, waiting for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in a scratch folder, and gives its status, output and errors."""
    from classifuse.app.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def registry(monkeypatch):
    """Whatever a test registers is gone afterwards, and installed plugins are looked for afresh."""
    from classifuse.core.base.registry import PLUGINS

    for table in PLUGINS.registries.values():
        monkeypatch.setattr(table, "added", {})
    for name, value in (("_loaded", False), ("_problems", {}), ("_packages", {})):
        monkeypatch.setattr(PLUGINS, name, value)
    PLUGINS.revision += 1
