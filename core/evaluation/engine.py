"""Running methods on splits. The Scores panel, the ranking and the sweeps all come through here."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.process import BUNDLED
from ..base.registry import PLUGINS
from ..fitting.models import fitted
from ..scene.recipe import Recipe
from ..scene.recipes import BAYES
from ..scene.sampling import training
from ..scene.scene import Scene
from .chances import Chances
from .held_out import Entry, split_predictions
from .metric import Metric
from .protocol import Protocol, Split, make_split, plan
from .tally import Tally

TRAINING_ROWS = 20_000  # training accuracy is measured on at most this many


@dataclass(frozen=True, eq=False)
class SplitScore:
    tally: Tally
    merits: Array  # (n_labels, n) what each test row adds to the metric; for an accuracy, whether it was right


def score_split(entries: Sequence[Entry], split: Split, metric: Metric | None = None) -> list[SplitScore | str]:
    """For each entry, how it did on the test rows, or why it could not be fitted."""
    judge, chances = (metric or Metric()).judge, Chances.of_split(entries[0][0], split)
    return [
        found if isinstance(found, str) else SplitScore(*judge(found, split.test.y, scene.reject, chances))
        for (scene, _), found in zip(entries, split_predictions(entries, split))
    ]


def run_all[T](task: Callable[[int], T], indices: Iterable[int], n_jobs: int | None) -> Iterator[T]:
    """`task` for each index, in order, through joblib. Each depends on its index alone."""
    from joblib import Parallel, delayed

    registered = PLUGINS.additions(), PLUGINS.revision
    parallel = Parallel(n_jobs, return_as="generator", prefer="threads" if BUNDLED else None)
    yield from parallel(delayed(_run)(task, index, *registered) for index in indices)


def _run[T](task: Callable[[int], T], index: int, additions: Mapping[str, dict[str, Any]], revision: int) -> T:
    PLUGINS.adopt(additions, revision)
    return task(index)


@dataclass(frozen=True)
class Scorecard:
    """The quick scores shown beside the plot: one draw, or one round of folds."""

    protocol: Protocol
    tests: list[Tally | str]  # one for each recipe
    training: Tally | None  # of the first recipe
    bayes: Tally | None

    @property
    def first_test(self) -> Tally:
        if isinstance(self.tests[0], str):
            raise ClassifuseError(self.tests[0])
        return self.tests[0]


def _total(scores: Sequence[SplitScore | str]) -> Tally | str:
    tallies = []
    for found in scores:
        if isinstance(found, str):
            return found
        tallies.append(found.tally)
    return sum(tallies[1:], tallies[0])


def _training_tally(scene: Scene, recipe: Recipe) -> Tally:
    rows = training(scene)
    if len(rows) > TRAINING_ROWS:
        rows = rows.take(np.random.RandomState(0).randint(len(rows), size=TRAINING_ROWS))
    return Tally.of(fitted(scene, recipe).predict(rows.x, probabilities=True), rows.y, scene.reject)


def score(scene: Scene, recipes: Sequence[Recipe], with_training: bool = True) -> Scorecard:
    protocol = plan(scene, repeats=1)
    entries = [(scene, recipe) for recipe in recipes]
    if scene.designed:
        entries.append((scene, BAYES))
    by_split = []
    for index in range(protocol.n_splits):
        checkpoint("Scoring", index / protocol.n_splits)
        by_split.append(score_split(entries, make_split(scene, protocol, index)))
    tests = [_total(scores) for scores in zip(*by_split)]
    bayes = tests.pop() if scene.designed else None
    own = _training_tally(scene, recipes[0]) if with_training and isinstance(tests[0], Tally) else None
    return Scorecard(protocol, tests, own, bayes if isinstance(bayes, Tally) else None)
