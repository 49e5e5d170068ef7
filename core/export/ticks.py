"""Ticks that never collide, however small the plot."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import Locator, MaxNLocator

MOST_STEPS = 6


class _RoomyLocator(MaxNLocator):
    """Gives only the ticks that are in view, since each one costs matplotlib half a millisecond."""

    def __init__(self) -> None:
        super().__init__(MOST_STEPS, steps=[1, 2, 5, 10])

    def __call__(self) -> Any:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        room = axis.get_tick_space()  # for labels of about four characters
        if axis.axis_name == "x":
            widest = max(len(f"{value:.6g}") for value in self.tick_values(low, high))
            room = room * 4 // max(widest + 1, 4)
        self.set_params(nbins=max(2, min(MOST_STEPS, room)), min_n_ticks=2 if room < 5 else 3)
        return [value for value in self.tick_values(low, high) if low <= value <= high]


def space_ticks(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(_RoomyLocator())


class _ValuesLocator(Locator):
    """Those of some values whose labels have room."""

    def __init__(self, labels: Mapping[float, str]) -> None:
        self.labels = labels

    def __call__(self) -> Any:
        axis: Any = self.axis
        low, high = axis.get_transform().transform(sorted(axis.get_view_interval()))
        character = (high - low) / max(axis.get_tick_space(), 1) / 4
        kept, edge = [], -np.inf
        for value, place in zip(self.labels, axis.get_transform().transform(list(self.labels))):
            reach = character * (len(self.labels[value]) + 0.6) / 2
            if place - reach >= edge:
                kept.append(value)
                edge = place + reach
        return kept


def mark_values(axis: Axis, labels: Mapping[float, str]) -> None:
    """`labels` has the words for each value, in rising order."""
    axis.set_major_locator(_ValuesLocator(labels))
    axis.set_major_formatter(lambda value, _: labels.get(value, ""))
