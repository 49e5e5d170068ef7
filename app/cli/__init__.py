"""The command line. Only opening the window needs Qt or a display."""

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
    options = parse(list(sys.argv[1:] if arguments is None else arguments))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow console must not turn ± or β into a crash
    progress = Progress()
    try:
        with Job(progress.report).running():
            try:
                options.run(options)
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
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
