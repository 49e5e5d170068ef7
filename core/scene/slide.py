"""How a scene was being looked at when it was saved, so that it comes up the same way in a talk."""

from typing import Literal

from ..base.values import Frozen
from .label import Label
from .recipe import Recipe

PageName = Literal["plots", "curves", "ranking", "sweep"]


class Pin(Frozen, frozen=True):
    plane: int
    place: tuple[float, float]
    point: tuple[float | None, ...]  # in all the features; None is a gap
    sample: int | None = None  # its row among the scene's points, or −1 for a blob's


class RankedRow(Frozen, frozen=True):
    recipe: Recipe
    cells: tuple[str, ...]
    recalls: str  # of each class, in words
    best: bool = False


class RankingResult(Frozen, frozen=True):
    """A ranking, with all that it takes to show it, to export it and to take over one of its methods."""

    protocol: tuple[str, ...]
    header: tuple[str, ...]
    rows: tuple[RankedRow, ...]
    findings: tuple[str, ...]  # the verdict comes first
    measurements: str  # every number, as the JSON that is exported
    labels: tuple[Label, ...]  # with the priors that the methods decided with
    own_classifiers: tuple[int, ...] = ()  # the ids of the views that did not take each row's classifier

    @property
    def table(self) -> list[tuple[str, ...]]:
        return [self.header, *(row.cells for row in self.rows)]


class ErrorCurve(Frozen, frozen=True):
    title: str
    errors: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    optimum: bool = False


class SweepResult(Frozen, frozen=True):
    """A sweep, as it is drawn and exported."""

    protocol: str
    quantity: str  # the axes' titles
    measure: str
    columns: tuple[str, str]  # their names in a CSV
    values: tuple[int | float, ...]
    curves: tuple[ErrorCurve, ...]
    logarithmic: bool = False


class Slide(Frozen, frozen=True):
    page: PageName = "plots"
    extents: tuple[tuple[float, float, float, float], ...] = ()  # for each plane; none to fit the data
    pin: Pin | None = None
    plays: str = ""  # the setting that the player is ready to play
    ranking: RankingResult | None = None
    sweep: SweepResult | None = None
