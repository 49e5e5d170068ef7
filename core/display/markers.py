"""How the samples are drawn, so that no class hides another."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..scene.label import Label
from .look import Look

DOT = 0.45  # a test sample, or one of a class that is not being parted, in marker radii
MOST_TURNS = 8


@lru_cache(maxsize=32)
def _lots(n_markers: int, n_classes: int) -> tuple[Array, Array]:
    """Each marker's turn, and for each turn and class a place within it."""
    random, n_turns = np.random.RandomState(0), int(np.clip(300 // n_classes, 2, MOST_TURNS))
    turns = n_classes * np.arange(n_turns)[:, None] + random.random_sample((n_turns, n_classes)).argsort(axis=1)
    return random.randint(n_turns, size=n_markers), turns.astype(np.uint16)


def drawing_order(classes: Array, n_classes: int) -> Array:
    """The classes take turns, each with a share of its markers. Drawing each run at once keeps an export small."""
    turn, places = _lots(len(classes), n_classes)
    return np.argsort(places[turn, classes], kind="stable")


@dataclass(frozen=True)
class MarkerKind:
    symbol: str
    fill: str
    edge: str | None
    size: float  # in marker radii
    line: float  # the edge's width


@lru_cache(maxsize=32)
def marker_kinds(label: Label, look: Look) -> tuple[MarkerKind, ...]:
    """For each class a solid marker, then for each a hollow one, then a dot. `kinds_of` gives positions in these."""
    pairs = [(class_.symbol, colour) for class_, colour in zip(label.classes, look.colours(label))]
    return (
        *(MarkerKind(symbol, colour, look.rim(colour), 1, 0.7) for symbol, colour in pairs),
        *(MarkerKind(symbol, look.paper, look.ink if look.grey else colour, 0.9, 1.2) for symbol, colour in pairs),
        *(MarkerKind(symbol, colour, None, DOT, 0) for symbol, colour in pairs),
    )


def kinds_of(classes: Array, n_classes: int, shown: Array, hollow: Array | None = None) -> tuple[Array, Array]:
    """The order in which to draw some markers, and their kinds in that order. Those not `shown` are dots, beneath."""
    kinds = classes + 2 * n_classes * ~shown
    if hollow is not None:
        kinds[hollow] += n_classes * shown[hollow]
    order = drawing_order(kinds, 3 * n_classes)
    order = np.concatenate([order[~shown[order]], order[shown[order]]])
    return order, kinds[order]
