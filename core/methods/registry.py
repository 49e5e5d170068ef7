"""Every method, by name, and the one way to fit any of them."""

from dataclasses import dataclass, replace

import numpy as np

from ..complementary import methods as complementary
from ..data import Data
from ..errors import ClassifuseError
from ..fusion import methods as fusion
from ..jobs import in_chunks
from ..logspace import Array
from ..model import Model
from ..params import look_up, resolve
from ..query import Query
from . import yardsticks
from .declaration import Method, Setup

METHODS = {method.name: method for method in (*fusion.METHODS, *complementary.METHODS, *yardsticks.METHODS)}

SUMMARY_FEATURES = 64  # up to this width, one pass for all the covariances beats one for each classifier


def method_named(name: str) -> Method:
    return look_up(METHODS, name, "method")


@dataclass(frozen=True)
class Prediction:
    labels: Array  # (n, n_labels) class positions
    tied: Array  # (n, n_labels)
    log_proba: list[Array]  # (n, classes) for each label; empty unless asked for


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, with the feature means that it learned for filling gaps."""

    model: Model
    means: Array
    sizes: tuple[int, ...]
    width: int  # roughly how many numbers it holds for each point
    thread_safe: bool

    @property
    def chunk(self) -> int:
        """How many points to decide at once, for the arrays to stay in the cache."""
        return int(np.clip(400_000 // self.width, min(1024, 4_000_000 // self.width + 1), 24_576))

    def query(self, rows: Array) -> Query:
        coords = np.ascontiguousarray(rows.T)
        gaps = np.isnan(coords)
        return Query(np.where(gaps, self.means[:, None], coords), missing=gaps) if gaps.any() else Query(coords)

    def predict(self, rows: Array, probabilities: bool = False) -> Prediction:
        shape = (len(rows), len(self.sizes))
        tables = [np.empty((len(rows), size)) for size in self.sizes] if probabilities else []
        result = Prediction(np.empty(shape, np.intp), np.empty(shape, bool), tables)

        def work(part: slice) -> None:
            for label, verdict in enumerate(self.model.decide(self.query(rows[part]))):
                result.labels[part, label], result.tied[part, label] = verdict.labels, verdict.tied
                if probabilities:
                    tables[label][part] = verdict.log_proba.T

        if len(rows):
            in_chunks(work, len(rows), min(self.chunk, 2_000_000 // rows.shape[1]), alone=not self.thread_safe)
        return result


def takes_moments(method: Method, setup: Setup) -> bool:
    """Whether means and covariances are all that this fit needs."""
    used = [view.classifier for view in setup.views] if method.uses_views else [setup.classifier, *setup.experts]
    return method.takes_moments and (not method.uses_classifier or all(each.takes_moments for each in used))


def fit(method: Method, data: Data, setup: Setup) -> Fitted:
    """Fit a method. Gaps are imputed from these rows alone."""
    if not method.labels[0] <= len(data.sizes) <= method.labels[1]:
        raise ClassifuseError(method.misfit(len(data.sizes)))
    setup = replace(setup, params=resolve(method.params, setup.params, method.name))
    data, means = data.filled
    n_cells, n_features = len(data.cells[0]), data.x.shape[1]
    worthwhile = n_features <= SUMMARY_FEATURES and n_cells * n_features <= 4 * len(data)
    if data.spread is None and data.missing is None and worthwhile and takes_moments(method, setup):
        data = data.summary
    width = max(n_cells, sum(data.sizes)) * (len(setup.views) if method.uses_views else len(data.sizes))
    if len(data.sizes) > 2:
        width = max(width, n_cells**2 // 2)
    thread_safe = all(
        each.thread_safe for each in (setup.classifier, *setup.experts, *(v.classifier for v in setup.views))
    )
    return Fitted(method.fit(data, setup), means, data.sizes, width, thread_safe)
