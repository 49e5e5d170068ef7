"""Which method wins: a ranked table with paired differences from the best."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..base.errors import ClassifuseError
from ..fitting.effort import effort_of
from ..fitting.lineup import Lineup, cross
from ..models.fusion.rules import RULES
from ..models.registry import METHODS, method_choice
from ..models.specification import Choice
from ..scene.recipe import Recipe
from ..scene.recipes import titles_of, variants, without_operating_point
from ..scene.scene import Scene
from ..scene.structure import change_view
from .agreement import Agreement, view_agreement
from .intervals import Difference
from .metric import Metric
from .protocol import Protocol, plan
from .study import Record, Study
from .tally import Tally
from .views import Correlation, view_correlation

MOST_VIEWS_LEFT_OUT = 50
QUICK_SECONDS = 60  # `auto` joins a ranking unasked if it is expected to take less than this
PROMPT_SECONDS = 0.5  # a method that is expected to take less than this never waits for a later stage
STAGE_FACTOR = 4  # each stage's methods may cost this many times as much as the last one's

Standing = Literal["best", "tie", "worse", "optimum"]


@dataclass(frozen=True)
class RankedMethod:
    recipe: Recipe
    title: str
    tally: Tally
    score: float  # by the ranking's metric
    difference: Difference  # from the best
    standing: Standing


@dataclass(frozen=True)
class FusionSummary:
    best: RankedMethod
    rivals: list[tuple[RankedMethod, Difference]]  # the best rule minus concatenation, and minus the best single view
    correlation: Correlation | None
    costs: list[tuple[str, Difference]]  # what the best rule loses without each view
    agreement: Agreement | None


@dataclass(frozen=True)
class Ranking:
    scene: Scene  # with the priors that the methods decided with
    protocol: Protocol
    metric: Metric
    rows: list[RankedMethod]
    failures: list[tuple[str, str]]  # title and reason
    fusion: FusionSummary | None
    auto_seconds: float = 0.0  # how long `auto` would have taken, if that is why it is not here
    untested: tuple[str, ...] = ()  # the titles of the methods that a later stage adds

    def __repr__(self) -> str:
        from .report import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from .report import as_html

        return as_html(self)


def _auto_seconds(scene: Scene) -> float:
    if len(scene.labels) > 1:
        return 0.0
    return effort_of(scene, [Recipe(method_choice("auto"))], plan(scene).n_splits).seconds


def contenders(scene: Scene, classifiers: Sequence[Choice] = (), methods: Sequence[Recipe] = ()) -> Lineup:
    """The methods (by default all that apply) crossed with the classifiers, and the majority baseline."""
    if not methods:
        slow = _auto_seconds(scene) > QUICK_SECONDS
        methods = [recipe for recipe in variants(scene, scene.recipe) if not (slow and recipe.method.name == "auto")]
        methods.append(scene.recipe)
    if not any(recipe.method.name == "majority" for recipe in methods):
        methods = [*methods, Recipe(method_choice("majority"))]
    return cross(scene, methods, classifiers)


def rank(
    scene: Scene,
    recipes: Sequence[Recipe] = (),
    protocol: Protocol | None = None,
    n_jobs: int | None = None,
    metric: str = "auto",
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
    metric : {"auto", "accuracy", "balanced_accuracy", "auc", "log_loss"}, default="auto"
        What to rank by. "auto" is accuracy, or balanced accuracy on a skewed table.

    Returns
    -------
    Ranking
        `report.as_text` puts it in words.
    """
    recipes = list(recipes) or contenders(scene).recipes
    study = Study(scene, protocol or plan(scene), n_jobs, metric)
    return _ranking(study, recipes, _test(study, recipes))


def rank_in_stages(scene: Scene, recipes: Sequence[Recipe], protocol: Protocol, metric: str) -> Iterator[Ranking]:
    """The quick methods ranked among themselves, then with slower and slower ones. The last is that of `rank`."""
    study, records = Study(scene, protocol, None, metric), dict[Recipe, Record]()
    for stage in _stages(scene, recipes, protocol):
        records |= _test(study, stage)
        if len(records) == len(recipes) or len(_rivals(records)) > 1:
            yield _ranking(study, recipes, records)


def _stages(scene: Scene, recipes: Sequence[Recipe], protocol: Protocol) -> list[list[Recipe]]:
    """The methods by their expected cost. The first stage holds the first method, and all that cost about as much."""
    seconds = [effort_of(scene, [recipe], protocol.n_splits).seconds for recipe in recipes]
    prompt, stages = max(PROMPT_SECONDS, 2 * seconds[0]), defaultdict[int, list[Recipe]](list)
    for recipe, cost in zip(recipes, seconds):
        stages[math.ceil(math.log(max(cost / prompt, 1), STAGE_FACTOR))].append(recipe)
    return [stages[number] for number in sorted(stages)]


def _test(study: Study, recipes: Sequence[Recipe]) -> dict[Recipe, Record]:
    return dict(zip(recipes, study.run([(study.scene, recipe) for recipe in recipes], "Testing the methods")))


def _rivals(records: dict[Recipe, Record]) -> list[Recipe]:
    """The methods that can win: they could be fitted, and do not know the truth."""
    return [r for r, record in records.items() if not record.problem and not METHODS[r.method.name].needs_truth]


def _ranking(study: Study, recipes: Sequence[Recipe], records: dict[Recipe, Record]) -> Ranking:
    scene, titles = study.scene, dict(zip(recipes, titles_of(study.scene, recipes)))
    tested = [recipe for recipe in recipes if recipe in records]
    failures = [(titles[recipe], problem) for recipe in tested if (problem := records[recipe].problem)]
    working = [recipe for recipe in tested if not records[recipe].problem]
    working.sort(key=lambda recipe: -round(study.metric.sign * study.score(records[recipe]), 12))
    rivals = _rivals({recipe: records[recipe] for recipe in working})
    if not rivals or (failures and len(working) == 1):
        raise ClassifuseError(failures[0][1] if failures else "There is no method to rank.")
    rows = []
    for recipe in working:
        record = records[recipe]
        gap = study.difference(record, records[rivals[0]], max(1, len(rivals) - 1))
        standing: Standing = "tie" if gap.within_noise else "worse"
        standing = "optimum" if recipe not in rivals else "best" if recipe == rivals[0] else standing
        assert record.tally
        rows.append(RankedMethod(recipe, titles[recipe], record.tally, study.score(record), gap, standing))
    if untested := tuple(titles[recipe] for recipe in recipes if recipe not in records):
        return Ranking(scene, study.protocol, study.metric, rows, failures, None, untested=untested)
    seconds = 0.0 if any(recipe.method.name == "auto" for recipe in recipes) else _auto_seconds(scene)
    fusion = _fusion_summary(study, rows, records)
    return Ranking(
        scene, study.protocol, study.metric, rows, failures, fusion, seconds if seconds > QUICK_SECONDS else 0
    )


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
    agreement = view_agreement(scene, without_operating_point(best.recipe), study.protocol)
    return FusionSummary(best, rivals, view_correlation(scene), costs, agreement)
