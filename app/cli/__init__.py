"""The command line. Only opening the window needs Qt or a display."""

import errno
import gc
import io
import os
import sys
from collections.abc import Sequence

from ...core.base.errors import ClassifuseError
from ...core.base.jobs import Job
from .notes import with_option
from .parser import parse
from .progress import Progress


def main(arguments: Sequence[str] | None = None) -> int:
    """Without `arguments`, it takes those of the process, and the process is its own."""
    if arguments is not None:
        return _run(arguments)
    # Importing scikit-learn, pandas and matplotlib makes objects that live to the end. Searching them for garbage,
    # again and again and once more on the way out, would take a tenth of a small command's time.
    gc.set_threshold(200_000)
    try:
        return _run(sys.argv[1:])
    finally:
        gc.freeze()


def _run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a file or a pipe in its code page. A narrow console must not turn β into a crash.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    options = parse(list(arguments))
    progress = Progress()
    try:
        with Job(progress.report).running():
            try:
                options.run(options)
                sys.stdout.flush()
            finally:
                progress.clear()
    except ClassifuseError as error:
        print(f"classifuse: {with_option(str(error), error.setting)}", file=sys.stderr)
        return 2
    except MemoryError:
        print("classifuse: There is not enough memory for this job.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        closed_pipe = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
        if error.errno not in closed_pipe or error.filename:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
