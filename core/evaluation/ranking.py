"""Which method wins: a ranked table with paired differences from the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..base.errors import ClassifuseError
from ..fitting.effort import effort_of
from ..fitting.lineup import Lineup, cross
from ..models.fusion.rules import RULES
from ..models.registry import METHODS, method_choice
from ..models.specification import Choice
from ..scene.recipes import titles_of, variants, without_operating_point
from ..scene.scene import Recipe, Scene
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
    scene = study.scene
    records = dict(zip(recipes, study.run([(scene, recipe) for recipe in recipes], "Testing the methods")))
    titles = dict(zip(recipes, titles_of(scene, recipes)))
    failures = [(titles[recipe], record.problem) for recipe, record in records.items() if record.problem]
    working = [recipe for recipe in recipes if not records[recipe].problem]
    working.sort(key=lambda recipe: -round(study.metric.sign * study.score(records[recipe]), 12))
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
        rows.append(RankedMethod(recipe, titles[recipe], record.tally, study.score(record), gap, standing))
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
