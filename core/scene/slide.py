"""How a scene was being looked at when it was saved, so that it comes up the same way in a talk."""

from typing import Literal

from ..base.values import Frozen

PageName = Literal["plots", "curves", "ranking", "sweep"]


class Pin(Frozen, frozen=True):
    plane: int
    place: tuple[float, float]
    point: tuple[float | None, ...]  # in all the features; None is a gap
    sample: int | None = None  # its row among the scene's points, or −1 for a blob's


class RankingResult(Frozen, frozen=True):
    """A finished ranking, in the words that are shown."""

    protocol: str
    verdict: str
    table: tuple[tuple[str, ...], ...]  # the header, and a row for each method
    findings: tuple[str, ...]


class ErrorCurve(Frozen, frozen=True):
    title: str
    errors: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    optimum: bool = False


class SweepResult(Frozen, frozen=True):
    """A finished sweep, as it is drawn."""

    protocol: str
    quantity: str  # the axes' titles
    measure: str
    values: tuple[float, ...]
    curves: tuple[ErrorCurve, ...]
    logarithmic: bool = False


class Slide(Frozen, frozen=True):
    page: PageName = "plots"
    extents: tuple[tuple[float, float, float, float], ...] = ()  # for each plane; none to fit the data
    pin: Pin | None = None
    plays: str = ""  # the setting that the player is ready to play
    ranking: RankingResult | None = None
    sweep: SweepResult | None = None
