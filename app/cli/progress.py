"""Progress on standard error, for work that turns out to be long."""

import sys
import time

PATIENCE = 2.0  # seconds before anything is shown


class Progress:
    """On a terminal, one line that rewrites itself. In a log, a line every few seconds."""

    def __init__(self) -> None:
        self.due = time.monotonic() + PATIENCE
        self.shown = 0

    def report(self, stage: str, fraction: float) -> None:
        if time.monotonic() < self.due:
            return
        line, live = f"{stage}: {fraction:.0%}", sys.stderr.isatty()
        self.due = time.monotonic() + (0.1 if live else 5)
        print(line.ljust(self.shown), end="\r" if live else "\n", file=sys.stderr, flush=True)
        self.shown = len(line) if live else 0

    def clear(self) -> None:
        if self.shown:
            print(" " * self.shown, end="\r", file=sys.stderr)
