# PyInstaller's recipe: one folder with `classifuse`, which takes the commands, and `classifuse-window`.

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

import classifuse

HERE = Path(SPECPATH)
ROOT = HERE.parent.parent
UNUSED = ["tkinter", "IPython", "pytest", "setuptools", "matplotlib.backends.backend_qtagg", "PySide6.QtNetwork"]
BACKENDS = {"matplotlib": {"backends": ["Agg", "PDF", "PS", "SVG"]}}

found = Analysis(
    [str(HERE / "start.py")],
    hiddenimports=[*collect_submodules("classifuse"), *collect_submodules("chardet"), "pyarrow.parquet"],
    datas=[*collect_data_files("classifuse"), *collect_data_files("chardet"), (str(ROOT / "LICENSE"), ".")],
    excludes=UNUSED,
    hooksconfig=BACKENDS,
)


def pythons_own(name: str, source: str) -> str:
    """Qt may lead to the system's copy of a library, such as expat, of which this Python needs its own newer one."""
    own = Path(sys.base_prefix) / "lib" / name
    return str(own) if own.is_file() else source


binaries = [
    (name, pythons_own(name, source) if kind == "BINARY" else source, kind) for name, source, kind in found.binaries
]
modules = PYZ(found.pure)
icon = None if sys.platform == "linux" else str(ROOT / "resources" / "icons" / "classifuse.png")
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("classifuse-window", False), ("classifuse", True))
]
folder = COLLECT(*programs, binaries, found.datas, name="classifuse")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Classifuse.app",
        icon=icon,
        version=classifuse.__version__,
        info_plist={"CFBundleExecutable": "classifuse-window", "LSBackgroundOnly": False},
    )
