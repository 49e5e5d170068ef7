"""Starting Qt. Where it cannot start, the user gets advice and not an abort."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.base.errors import ClassifuseError
from ..core.scene.scene import Scene
from .system import missing_packages

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

WITHOUT_DISPLAY = "The commands, such as render and evaluate, work without a display: see `classifuse --help`."


def _advice(problem: str) -> str:
    if missing := missing_packages():
        command = "sudo apt-get install " + " ".join(missing)
        return f"Qt cannot start, because system libraries are missing. On Debian or Ubuntu, run:\n    {command}"
    return f"Qt cannot start: {problem}\n{WITHOUT_DISPLAY}"


def _new_application() -> QApplication:
    outlets = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform.startswith("linux") and not any(map(os.environ.get, outlets)):
        raise ClassifuseError(f"There is no display to open a window on (DISPLAY is not set).\n{WITHOUT_DISPLAY}")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise ClassifuseError(_advice(f"{error}.")) from error
    heard: list[str] = []

    def listen(kind: QtMsgType, _: Any, message: str) -> None:
        heard.append(message.strip())
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            print(f"classifuse: {_advice(heard[0])}", file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(listen)
    application = QApplication(["classifuse"])
    qInstallMessageHandler(None)
    application.setStyle("Fusion")
    return application


def _tune(application: QApplication) -> None:
    application.setOrganizationName("classifuse")
    application.setApplicationName("classifuse")
    # The window would otherwise wait 5 ms for the interpreter each time that a worker holds it.
    sys.setswitchinterval(0.00005)
    # A full collection stops every thread for 100 ms or more, and each large scene would set off several.
    gc.set_threshold(700, 10, 1000)


def start_qt() -> QApplication:
    application = _new_application()
    application.setDesktopFileName("classifuse")  # its id on Wayland
    _tune(application)
    return application


@contextmanager
def borrowed_qt() -> Iterator[None]:
    """For a window inside someone else's program, which may have Qt running already. Its settings are put back."""
    widgets = sys.modules.get("PySide6.QtWidgets")
    application = (widgets and widgets.QApplication.instance()) or _new_application()
    names, palette = (application.organizationName(), application.applicationName()), application.palette()
    interval, threshold, quits = sys.getswitchinterval(), gc.get_threshold(), application.quitOnLastWindowClosed()
    _tune(application)
    application.setQuitOnLastWindowClosed(False)
    try:
        yield
    finally:
        from PySide6.QtCore import QEvent

        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        application.processEvents()  # or the closed window would linger on the screen
        application.setOrganizationName(names[0])
        application.setApplicationName(names[1])
        application.setPalette(palette)
        application.setQuitOnLastWindowClosed(quits)
        sys.setswitchinterval(interval)
        gc.set_threshold(*threshold)


def run_window(paths: Sequence[Path], scene: Scene | None, inputs: Sequence[Path] = ()) -> None:
    """Open some files, a scene that was made from some `inputs`, or else the first example."""
    gc.disable()  # until the window stands: what is made on the way there lasts
    application = start_qt()
    from .window import Window
    from .worker import THREAD

    window = Window(paths, scene, inputs)
    window.show()
    gc.freeze()
    gc.enable()

    def report(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        sys.__excepthook__(kind, error, trace)
        window.status.warn(f"Something went wrong ({kind.__name__}: {error}). The scene is unchanged.")

    sys.excepthook = report
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # unsaved work is offered back at the next start
    application.exec()
    # A library call that cannot be interrupted must not hold up the exit.
    if any(thread.name == THREAD for thread in threading.enumerate()):
        sys.stdout.flush()
        os._exit(0)


def window_main() -> None:
    """`classifuse-window`, which on Windows has no console. So it takes only files, and the window reports on them."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    try:
        run_window(list(map(Path, sys.argv[1:])), None)
    except ClassifuseError as error:
        sys.exit(f"classifuse: {error}")
