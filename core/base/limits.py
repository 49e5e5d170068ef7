"""The sizes past which the product refuses."""

from dataclasses import dataclass

from .errors import ClassifuseError


@dataclass(frozen=True)
class Limit:
    what: str
    most: int

    def check(self, count: int, where: str = "", exact: bool = True) -> None:
        if count <= self.most:
            return
        place = f" in {where}" if where else ""
        amount = f": {count:,}" if exact and count < 10**18 else ""
        raise ClassifuseError(f"Too many {self.what}{place}{amount}. The limit is {self.most:,}.")


ROWS = Limit("rows or samples", 2_000_000)
FEATURES = Limit("features", 10_000)
COLUMNS = Limit("columns", 20_000)
CELLS = Limit("cells (rows × columns)", 100_000_000)
CLASSES = Limit("classes", 200)
CROSSED_CLASSES = Limit("classes for one of several labels", 40)
LABELS = Limit("labels", 20)
# These make a method unavailable, and never a table.
CHAIN_STATES = Limit("linked class combinations for a chain of three or more labels", 64)
FIT_BYTES = Limit("bytes for one classifier's covariances", 16_000_000_000)
UNSEEN = Limit("class combinations to predict unseen ones", 10_000)
IMAGE_SIDE = Limit("pixels along a side of an image", 8_192)
BLOBS = Limit("blobs", 4_000)
VIEWS = Limit("views", 2_000)
PANELS = Limit("panels", 36)
FRAMES = Limit("frames", 500)
ANIMATION_PIXELS = Limit("pixels in all the frames", 500_000_000)
FILE_BYTES = Limit("bytes", 2_000_000_000)

# Squares of larger values, summed over the rows, would overflow float64.
LARGEST_VALUE = 1e100


def check_shape(n_rows: int, n_features: int, sizes: dict[str, int]) -> None:
    """Refuse what is past the limits, before any work is spent on it. `sizes` has each label's classes."""
    ROWS.check(n_rows)
    FEATURES.check(n_features)
    CELLS.check(n_rows * n_features)
    LABELS.check(len(sizes))
    for name, size in sizes.items():
        (CLASSES if len(sizes) == 1 else CROSSED_CLASSES).check(size, f"the label “{name}”")
