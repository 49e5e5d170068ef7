import os
import shutil
import subprocess
import sys
import zipfile

from helpers import PROJECT

FOLDERS = ("api", "app", "core", "resources")


def test_the_wheel_holds_every_file_under_one_name_and_runs_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        ignore = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(PROJECT / folder, source / folder, ignore=ignore, copy_function=shutil.copyfile)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, source)
    expected = {
        f"classifuse/{p.relative_to(source).as_posix().removeprefix('api/')}"
        for f in FOLDERS
        for p in (source / f).rglob("*")
        if p.is_file()
    }
    build = f"from setuptools import build_meta; build_meta.build_wheel({str(tmp_path)!r})"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(tmp_path / "site")
    code = "from classifuse.app import cli; print(cli.__file__); cli.main(['examples'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert output.stdout.startswith(str(tmp_path / "site")) and "digits" in output.stdout
