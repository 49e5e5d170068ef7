"""Opening the window from a script or a notebook, which carries on once it is closed."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..core.base.errors import ClassifuseError
from ..core.fitting.examples import FIRST_EXAMPLE
from ..core.fitting.sources import load_scene
from ..core.scene.scene import Scene
from .launch import borrowed_qt


@contextmanager
def _on_interrupt(action: Callable[[], object]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        raise ClassifuseError("A window can only be opened from the main thread.")
    before = signal.signal(signal.SIGINT, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before or signal.default_int_handler)


def explore(source: Any = FIRST_EXAMPLE, estimator: Any = None, **columns: Any) -> Scene:
    """Open the window, and wait until it is closed. Ctrl-C, or interrupting the kernel, closes it too.

    Parameters
    ----------
    source : Scene, data frame, or anything else that `load_scene` takes
        By default, the first example.
    estimator : scikit-learn classifier, optional
        It joins the classifiers in the picker, and the window opens on it. A copy is refitted to every edit.
    **columns
        For a table, as for `load_scene`.

    Returns
    -------
    Scene
        As it was left.
    """
    scene = load_scene(source, **columns)
    if estimator is not None:
        from ..core.estimators.offering import with_estimator

        scene = with_estimator(scene, estimator)
    with borrowed_qt():
        from PySide6.QtCore import QEventLoop, QTimer

        from .window import Window

        loop = QEventLoop()
        with _on_interrupt(lambda: QTimer.singleShot(0, loop, lambda: window.close())):
            window = Window(scene=scene, returns_scene=True)
            window.closed.connect(loop.quit)
            heartbeat = QTimer(loop, interval=200)  # Python runs a signal's handler only when it next has control
            heartbeat.timeout.connect(lambda: None)
            heartbeat.start()
            window.show()
            loop.exec()
        state = window.document.state
        window.deleteLater()
        return state.scene if state.scene == scene else state.scene.without_findings()
