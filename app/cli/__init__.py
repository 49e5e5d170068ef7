"""The command line. Only opening the window needs Qt or a display."""

import errno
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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a file or a pipe in its code page. A narrow console must not turn β into a crash.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    options = parse(list(sys.argv[1:] if arguments is None else arguments))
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
