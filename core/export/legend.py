"""A compact legend: its entries flow like words, in rows under the plots."""

from collections.abc import Sequence
from typing import Any

from matplotlib.lines import Line2D

from .fonts import text_width

Entry = tuple[Any, str]  # a handle and its words; a heading has no handle

HANDLE, PAD, GAP, LINE = 1.3, 0.3, 0.9, 1.4  # in font sizes


def add_legend(owner: Any, entries: Sequence[Entry], **placing: Any) -> Any:
    """To a figure or to axes."""
    handles = [handle or Line2D([], [], linestyle="none") for handle, _ in entries]
    spacing = {"handlelength": HANDLE, "handletextpad": PAD, "columnspacing": GAP}
    legend = owner.legend(handles, [""] * len(entries), frameon=False, **spacing, **placing)
    for text, (_, name) in zip(legend.get_texts(), entries):
        text.set(text=name, parse_math=False)  # as a label, a name that starts with _ would be dropped
    return legend


def flowed(groups: Sequence[Sequence[Entry]], size: float, points: float) -> list[list[Entry]]:
    """Rows that are at most so many `points` wide. A group that does not fit in a row starts a new one."""

    def width(entry: Entry) -> float:
        return text_width(entry[1], size) + size * (HANDLE + PAD + GAP)

    rows: list[list[Entry]] = []
    left = 0.0
    for group in groups:
        widths = list(map(width, group))
        if sum(widths) > left:
            left = 0
        for entry, needed in zip(group, widths):
            if needed > left:
                rows.append([])
                left = points + size * GAP
            rows[-1].append(entry)
            left -= needed
    return rows
