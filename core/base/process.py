"""Running a call in a helper process.

A thread that is inside a compiled library can be neither stopped nor made to let go of the interpreter.
A process can be killed, which gives its CPU and memory back, and it never holds up the window.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, cast

from .errors import ClassifuseError
from .jobs import POLL_SECONDS, Job, checkpoint, current_job

BUNDLED = getattr(sys, "frozen", False)  # there is no Python to start, only this program
SERVE = "(serve as a helper)"  # which then takes this argument
IDLE_SECONDS = 2  # a helper is kept this long for the next call, since starting one takes about a second


def _send(stream: IO[bytes], message: object) -> None:
    import cloudpickle

    cloudpickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)
    stream.flush()


class _Helper:
    def __init__(self) -> None:
        arguments = [SERVE] if BUNDLED else ["-P", "-c", f"from {__name__} import serve; serve()"]
        self.process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,  # a program without a console has none
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        self.calls = 0

    def call(self, work: Callable[[], Any]) -> tuple[str, Any]:
        """("result", value) or ("error", exception). The pipes block, so another thread works them."""
        self.calls += 1
        replies = queue.SimpleQueue[tuple[str, Any]]()
        threading.Thread(target=self._converse, args=(work, replies), daemon=True).start()
        while True:
            try:
                kind, value = replies.get(timeout=POLL_SECONDS)
            except queue.Empty:
                checkpoint()
                continue
            if kind == "progress":
                checkpoint(*value)
            elif kind == "lost":
                raise ClassifuseError(f"A helper process stopped, perhaps for lack of memory ({value!r}).")
            else:
                return kind, value

    def _converse(self, work: Callable[[], Any], replies: queue.SimpleQueue[tuple[str, Any]]) -> None:
        assert self.process.stdin and self.process.stdout
        try:
            _send(self.process.stdin, work)
            kind = "progress"
            while kind == "progress":
                kind, value = pickle.load(self.process.stdout)
                replies.put((kind, value))
        except Exception as error:
            replies.put(("lost", error))

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


_idle: list[_Helper] = []
_lock = threading.Lock()


def _retire(helper: _Helper, calls: int) -> None:
    with _lock:
        if helper not in _idle or helper.calls != calls:
            return
        _idle.remove(helper)
    helper.stop()


def in_process[T](work: Callable[[], T]) -> T:
    """The result of `work`, from a helper process that is killed if the current job is cancelled.

    Outside a job nothing can cancel it, so it simply runs here.
    """
    return work() if current_job() is None else isolated(work)


def isolated[T](work: Callable[[], T]) -> T:
    """The result of `work`, from a helper process, so that a crash there is only an error here."""
    with _lock:
        helper = _idle.pop() if _idle else None
    helper = helper or _Helper()
    try:
        kind, value = helper.call(work)
    except BaseException:
        helper.stop()
        raise
    with _lock:
        _idle.append(helper)
    timer = threading.Timer(IDLE_SECONDS, _retire, (helper, helper.calls))
    timer.daemon = True
    timer.start()
    if kind == "error":
        raise value
    return cast(T, value)


def serve() -> None:
    """The helper's side. It ends as soon as its input does, so it never outlives the program."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the program to act on
    replies, sending = os.fdopen(os.dup(1), "wb"), threading.Lock()
    requests = os.fdopen(0, "rb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the replies

    def reply(kind: str, value: object) -> None:
        with sending:
            _send(replies, (kind, value))

    def answer(work: Callable[[], object]) -> None:
        try:
            with Job(lambda stage, fraction: reply("progress", (stage, fraction))).running():
                outcome: tuple[str, object] = "result", work()
        except BaseException as error:
            outcome = "error", error
        try:
            reply(*outcome)
        except Exception:
            traceback.print_exc()
            os._exit(1)  # half a reply may have been sent

    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            threading.Thread(target=answer, args=(pickle.load(requests),), daemon=True).start()
    os._exit(0)
