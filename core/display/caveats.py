"""The line that says how much of the data a plot shows."""

from ..scene.scene import Scene

# For the samples that agree with their region and those out of view, ever shorter.
WORDINGS = (
    ("of the samples lie in the region that they are given", "{lie} outside the view"),
    ("lie in the region that they are given", "out of view"),
    ("lie in their given region", "out of view"),
    ("faithful", "out"),
)


def has_caveat(scene: Scene) -> bool:
    """Whether a plot may fail to show all that there is, and so needs the line."""
    return len(scene.features) > 2 or bool(scene.points and scene.points.imported)


def caveats(share: float | None, count: int) -> list[str]:
    """The line in each of its wordings, from the share that agrees and the count that is out of view."""
    lines = []
    for agreeing, outside in WORDINGS:
        sentences = []
        if share is not None:
            sentences.append(f"{min(share, 0.99) if share < 1 else 1:.0%} {agreeing}")
        if count:
            sentences.append(f"{count:,} " + outside.format(lie="lies" if count == 1 else "lie"))
        lines.append(". ".join(sentences))
    return lines
