"""Timing, and the record of one benchmark."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

FRAME = 1 / 60


@dataclass(frozen=True)
class Result:
    work: str
    peer: str
    ours: float  # seconds, unless `unit` says otherwise
    theirs: float
    target: float | None  # the least wanted ratio of theirs to ours
    note: str = ""
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.theirs / max(self.ours, 1e-12)

    @property
    def met(self) -> bool | None:
        return None if self.target is None else self.ratio >= self.target


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(
    ours: Callable[[], object], theirs: Callable[[], object], rounds: int = 5, burst: int = 3
) -> tuple[float, float]:
    """Median times, taking turns so that both meet the same noise. Each is warmed up first."""
    ours()
    theirs()
    own, other = [], []
    for _ in range(rounds):
        other.append(seconds(theirs))
        time.sleep(0.15)  # BLAS threads go on spinning for a while after a call
        own += [seconds(ours) for _ in range(burst)]
        time.sleep(0.15)
    return statistics.median(own), statistics.median(other)
