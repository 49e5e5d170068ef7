"""Which method wins: a ranked table with paired differences from the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..fitting.lineup import Lineup, cross
from ..models.fusion.rules import RULES
from ..models.registry import METHODS, method_choice
from ..models.specification import Choice
from ..scene.recipes import titles_of, variants
from ..scene.sampling import held_out_mask, samples
from ..scene.scene import Recipe, Scene
from ..scene.structure import change_view
from .engine import SplitScore, run_all, score_split
from .held_out import Entry
from .intervals import Difference, row_margin, split_margin
from .protocol import Protocol, is_skewed, make_split, plan
from .tally import Tally
from .views import Correlation, view_correlation

MOST_VIEWS_LEFT_OUT = 50

Standing = Literal["best", "tie", "worse", "optimum"]


@dataclass
class Record:
    """What one method did over the splits."""

    tally: Tally | None = None
    problem: str | None = None
    by_split: list[float] = field(default_factory=list)
    by_row: Array | None = None  # each row's share of the score


class Study:
    """Runs entries on one protocol's splits, and compares them."""

    def __init__(self, scene: Scene, protocol: Protocol, n_jobs: int | None) -> None:
        self.scene, self.protocol, self.n_jobs = scene, protocol, n_jobs
        self.data, test = samples(scene), held_out_mask(scene)
        self.tested = np.arange(len(self.data)) if test is None else np.flatnonzero(test)
        counts = [np.bincount(classes[self.tested]) for classes in self.data.y.T]
        self.balanced = is_skewed(scene)
        self.weights: Array = np.zeros(self.data.y.shape[::-1])  # they sum to 1 over the labels and the tested rows
        for weights, classes, count in zip(self.weights, self.data.y.T, counts):
            share = count[classes[self.tested]] * np.count_nonzero(count) if self.balanced else len(self.tested)
            weights[self.tested] = 1 / (share * len(counts))

    def score(self, record: Record) -> float:
        assert record.tally
        return float((record.tally.balanced_accuracy if self.balanced else record.tally.accuracy).mean())

    def run(self, entries: Sequence[Entry], stage: str) -> list[Record]:
        records, total = [Record() for _ in entries], self.protocol.n_splits
        checkpoint(stage)
        task = partial(_one_split, self.scene, self.protocol, entries)
        for done, (rows, outcomes) in enumerate(run_all(task, range(total), self.n_jobs), 1):
            checkpoint(stage, done / total)
            for record, outcome in zip(records, outcomes):
                self._add(record, rows, outcome)
        return records

    def _add(self, record: Record, rows: Array | None, outcome: SplitScore | str) -> None:
        if isinstance(outcome, str):
            record.problem = outcome
            return
        tally, hits = outcome.tally, outcome.hits
        record.tally = record.tally + tally if record.tally else tally
        if rows is None:
            record.by_split.append(float(hits.mean()))
            return
        weights = self.weights[:, rows]
        gains = (hits * weights).sum(axis=0)
        record.by_split.append(gains.sum() / weights.sum())
        if record.by_row is None:
            record.by_row = np.zeros(len(self.data))
        record.by_row[rows] += gains / self.protocol.repeats

    def difference(self, one: Record, other: Record, comparisons: int = 1) -> Difference:
        """One minus the other. The margin is the wider of what the splits and the rows suggest."""
        margins = []
        if self.protocol.kind != "held-out":
            margins.append(split_margin(np.subtract(one.by_split, other.by_split), self.protocol, comparisons))
        if one.by_row is not None and other.by_row is not None:
            groups = None if self.data.groups is None else self.data.groups[self.tested]
            weights = self.weights.sum(axis=0)[self.tested]
            gains = (one.by_row - other.by_row)[self.tested]
            margins.append(row_margin(gains, weights, groups, self.protocol, comparisons))
        return Difference(self.score(one) - self.score(other), min(1.0, max(margins)))


def _one_split(
    scene: Scene, protocol: Protocol, entries: Sequence[Entry], index: int
) -> tuple[Array | None, list[SplitScore | str]]:
    split = make_split(scene, protocol, index)
    return split.rows, score_split(entries, split)


@dataclass(frozen=True)
class RankedMethod:
    recipe: Recipe
    title: str
    tally: Tally
    difference: Difference  # from the best
    standing: Standing


@dataclass(frozen=True)
class FusionSummary:
    best: RankedMethod
    rivals: list[tuple[RankedMethod, Difference]]  # the best rule minus concatenation, and minus the best single view
    correlation: Correlation | None
    costs: list[tuple[str, Difference]]  # what the best rule loses without each view


@dataclass(frozen=True)
class Ranking:
    scene: Scene
    protocol: Protocol
    balanced: bool  # ranked by balanced accuracy
    rows: list[RankedMethod]
    failures: list[tuple[str, str]]  # title and reason
    fusion: FusionSummary | None


def contenders(scene: Scene, classifiers: Sequence[Choice] = (), methods: Sequence[Recipe] = ()) -> Lineup:
    """The methods (by default all that apply) crossed with the classifiers, and the majority baseline."""
    methods = list(methods) or [*variants(scene, scene.recipe), scene.recipe]
    if not any(recipe.method.name == "majority" for recipe in methods):
        methods = [*methods, Recipe(method_choice("majority"))]
    return cross(scene, methods, classifiers)


def rank(
    scene: Scene, recipes: Sequence[Recipe] = (), protocol: Protocol | None = None, n_jobs: int | None = None
) -> Ranking:
    """Rank methods on the same splits, and say which differences are more than noise.

    Parameters
    ----------
    scene : Scene
        As from `load_scene`.
    recipes : sequence of Recipe, optional
        By default, every method that applies.
    protocol : Protocol, optional
        The splits, from `plan`.
    n_jobs : int, optional
        joblib's workers. The result does not depend on them.

    Returns
    -------
    Ranking
        `report.as_text` puts it in words.
    """
    recipes = list(recipes) or contenders(scene).recipes
    study = Study(scene, protocol or plan(scene), n_jobs)
    records = dict(zip(recipes, study.run([(scene, recipe) for recipe in recipes], "Testing the methods")))
    titles = dict(zip(recipes, titles_of(scene, recipes)))
    failures = [(titles[recipe], record.problem) for recipe, record in records.items() if record.problem]
    working = [recipe for recipe in recipes if not records[recipe].problem]
    working.sort(key=lambda recipe: -round(study.score(records[recipe]), 12))
    rivals = [recipe for recipe in working if not METHODS[recipe.method.name].needs_truth]
    if not rivals or (failures and len(working) == 1):
        raise ClassifuseError(failures[0][1] if failures else "There is no method to rank.")
    rows = []
    for recipe in working:
        record = records[recipe]
        gap = study.difference(record, records[rivals[0]], max(1, len(rivals) - 1))
        standing: Standing = "tie" if gap.within_noise else "worse"
        standing = "optimum" if recipe not in rivals else "best" if recipe == rivals[0] else standing
        assert record.tally
        rows.append(RankedMethod(recipe, titles[recipe], record.tally, gap, standing))
    return Ranking(scene, study.protocol, study.balanced, rows, failures, _fusion_summary(study, rows, records))


def _fusion_summary(study: Study, rows: list[RankedMethod], records: dict[Recipe, Record]) -> FusionSummary | None:
    def among(*names: str) -> list[RankedMethod]:
        return [row for row in rows if row.recipe.method.name in names]

    scene, rules = study.scene, among(*RULES)
    speaking = [view for view in scene.views if view.weight]
    if not rules or len(speaking) < 2:
        return None
    best, record = rules[0], records[rules[0].recipe]
    rivals = [
        (group[0], study.difference(record, records[group[0].recipe], len(rules) * len(group)))
        for group in (among("concatenation"), among("single-view"))
        if group
    ]
    costs = []
    if len(speaking) <= MOST_VIEWS_LEFT_OUT:
        entries = [(change_view(scene, view.id, weight=0.0), best.recipe) for view in speaking]
        for view, without in zip(speaking, study.run(entries, "Leaving out each view")):
            if not without.problem:
                costs.append((view.name, study.difference(record, without, len(speaking))))
    return FusionSummary(best, rivals, view_correlation(scene), costs)
