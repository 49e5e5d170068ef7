"""Running methods on splits. The Scores panel, the ranking and the sweeps all come through here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..errors import ClassifuseError
from ..jobs import checkpoint, quietly
from ..logspace import Array
from ..methods.recipes import BAYES, fit_recipe, fitted
from ..methods.registry import Fitted
from ..scene.sampling import training
from ..scene.scene import Recipe, Scene
from .protocol import Protocol, Split, make_split, plan
from .tally import Tally, judge

T = TypeVar("T")

Entry = tuple[Scene, Recipe]  # scenes in one study have the same samples, and may differ in their views
Outcome = tuple[Tally, Array] | str  # as from `judge`, or why the method could not be fitted

TRAINING_ROWS = 20_000  # training accuracy is measured on at most this many


@quietly()
def run_split(entries: Sequence[Entry], split: Split) -> list[Outcome]:
    models: list[Fitted | str] = []
    for scene, recipe in entries:
        checkpoint()
        try:
            models.append(fit_recipe(scene, recipe, split.train))
        except ClassifuseError as error:
            models.append(str(error))
    working = [model for model in models if isinstance(model, Fitted)]
    judged = iter(judge(working, split.test) if working else [])
    return [model if isinstance(model, str) else next(judged) for model in models]


def run_all(task: Callable[[int], T], indices: Iterable[int], n_jobs: int | None) -> Iterator[T]:
    """`task` for each index, in order, through joblib. Each depends on its index alone."""
    from joblib import Parallel, delayed

    yield from Parallel(n_jobs, return_as="generator")(delayed(task)(index) for index in indices)


@dataclass(frozen=True)
class Scorecard:
    """The quick scores shown beside the plot: one draw, or one round of folds."""

    protocol: Protocol
    tests: list[Tally | str]  # one for each recipe
    training: Tally | None  # of the first recipe
    bayes: Tally | None


def score(scene: Scene, recipes: Sequence[Recipe], with_training: bool = True) -> Scorecard:
    protocol = plan(scene, repeats=1)
    entries = [(scene, recipe) for recipe in (*recipes, *[BAYES] * scene.designed)]
    totals: list[Tally | str | None] = [None] * len(entries)
    for index in range(protocol.n_splits):
        checkpoint("Scoring", index / protocol.n_splits)
        for slot, outcome in enumerate(run_split(entries, make_split(scene, protocol, index))):
            total = totals[slot]
            if not isinstance(total, str):
                totals[slot] = outcome if isinstance(outcome, str) else total + outcome[0] if total else outcome[0]
    tests = [total for total in totals if total is not None]
    bayes = tests.pop() if scene.designed else None
    own = None
    if with_training and isinstance(tests[0], Tally):
        rows = training(scene)
        if len(rows) > TRAINING_ROWS:
            rows = rows.take(np.random.RandomState(0).randint(len(rows), size=TRAINING_ROWS))
        own = judge([fitted(scene, recipes[0])], rows)[0][0]
    return Scorecard(protocol, tests, own, bayes if isinstance(bayes, Tally) else None)
