"""How often a ranking names a false winner, and how often it finds a real one: python benchmarks/verdicts.py [STUDIES]

Each study is a fresh table with two views and one round of five folds. The two methods are a classifier on each view.
"""

import sys
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from msgspec.structs import replace
from scipy.stats import norm

from classifuse.core.base.blocks import Block, IntBlock
from classifuse.core.evaluation.protocol import plan
from classifuse.core.evaluation.ranking import rank
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.models.registry import method_choice
from classifuse.core.models.specification import View
from classifuse.core.scene.recipe import Recipe
from classifuse.core.scene.scene import Feature, Points, Scene
from classifuse.core.scene.structure import make_labels, new_scene
from classifuse.core.scene.validation import validated


@dataclass(frozen=True)
class Design:
    title: str
    rows: int = 1000
    rare_share: float = 0.5
    group_size: int = 1
    group_variance: float = 0.0  # the share of the noise that the rows of a group have in common
    classifier: str = "lda"
    accuracy: float = 0.8  # of the weaker view, at best; balanced where a class is rare
    lead: float = 0.08
    n_views: int = 2
    metric: str = "auto"


DESIGNS = [
    Design("Even classes"),
    Design("Even classes, 70% against 78%", accuracy=0.7),
    Design("A class of 20%", rare_share=0.2),
    Design("A class of 10%", rare_share=0.1),
    Design("A class of 3%", rare_share=0.03),
    Design("100 groups of 10", group_size=10, group_variance=0.2),
    Design("25 groups of 40", group_size=40, group_variance=0.2),
    Design("100 groups of 10, a class of 20%", rare_share=0.2, group_size=10, group_variance=0.2),
    Design("Five views", n_views=5),
    Design("`knn`", classifier="knn"),
    Design("`tree`", classifier="tree"),
    Design("100 rows", rows=100),
    Design("100 rows in 20 groups", rows=100, group_size=5, group_variance=0.5),
    Design("Pure noise, or 50% against 58%", accuracy=0.5),
    Design("By AUC", metric="auc"),
    Design("By AUC, 100 rows", rows=100, metric="auc"),
    Design("By AUC, a class of 10%", rare_share=0.1, metric="auc"),
    Design("By log loss", metric="log_loss"),
    Design("By log loss, 100 rows", rows=100, metric="log_loss"),
]


def table(design: Design, lead: float, random: np.random.Generator) -> Scene:
    """Each view is one feature with unit variance. The first is better by `lead`."""
    y = random.permutation(np.arange(design.rows) < design.rare_share * design.rows).astype(int)
    groups = np.arange(design.rows) // design.group_size
    common = random.standard_normal((design.rows, design.n_views))[groups]
    own = random.standard_normal((design.rows, design.n_views))
    noise = design.group_variance**0.5 * common + (1 - design.group_variance) ** 0.5 * own
    accuracies = design.accuracy + lead * (np.arange(design.n_views) == 0)
    points = Points(Block(noise + 2 * norm.ppf(accuracies) * y[:, None]), IntBlock(y[:, None]), imported=True)
    scene = replace(
        new_scene(),
        features=tuple(Feature(f"x{view}") for view in range(design.n_views)),
        labels=make_labels({"class": ["common", "rare"]}),
        views=tuple(View(view, f"x{view}", (view,)) for view in range(design.n_views)),
        points=replace(points, groups=IntBlock(groups)) if design.group_size > 1 else points,
    )
    return validated(scene)


def winner(design: Design, lead: float, seed: int) -> int | None:
    """The view that is said to beat all the others."""
    scene = table(design, lead, np.random.default_rng(seed))
    classifier = classifier_choice(design.classifier)
    recipes = [Recipe(method_choice("single-view", view=view.id), classifier) for view in scene.views]
    best, *others = rank(scene, recipes, plan(scene, repeats=1, seed=seed), metric=design.metric).rows
    return recipes.index(best.recipe) if all(row.standing == "worse" for row in others) else None


def main(studies: int) -> None:
    print("| Table | False winners | 8-point leads found |\n|---|--:|--:|")
    with Parallel(n_jobs=-1) as parallel:
        for design in DESIGNS:
            equal = parallel(delayed(winner)(design, 0, seed) for seed in range(studies))
            unequal = parallel(delayed(winner)(design, design.lead, studies + seed) for seed in range(studies))
            false, found = 1 - equal.count(None) / studies, unequal.count(0) / studies
            print(f"| {design.title} | {false:.1%} | {found:.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
