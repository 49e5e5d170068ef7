"""Fusing saved outputs, for docs/methods.md: python benchmarks/saved_outputs.py FOLDER

The folder holds the public tables named below, which do not ship with Classifuse. Each is imported with no options
but its label. A figure is the error in per cent, and the log loss, over ten splits.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import classifuse
from classifuse.core.base.arrays import Array
from classifuse.core.models.classifiers.catalogue import is_given
from classifuse.core.scene.recipes import specification_of
from classifuse.core.scene.sampling import samples

SPLITS = 10
GREEDY_STEPS = 50
NETWORKS = ["densenet", "preresnet", "resnet", "weak", "cleanlab"]


def loss(proba: Array, y: Array) -> float:
    return float(-np.log(np.maximum(proba[np.arange(len(y)), y], 1e-15)).mean())


def error(proba: Array, y: Array) -> float:
    return 100 * float((proba.argmax(axis=1) != y).mean())


def greedy_weights(reports: Array, y: Array, measure: Callable[[Array, Array], float]) -> Array:
    """Caruana's ensemble selection, with replacement. The weights are those of its best step."""
    counts, best = np.zeros(len(reports)), (np.inf, np.zeros(len(reports)))
    for step in range(1, GREEDY_STEPS + 1):
        total = np.tensordot(counts, reports, 1)
        losses = [measure((total + report) / step, y) for report in reports]
        counts[np.argmin(losses)] += 1
        if min(losses) < best[0]:
            best = min(losses), counts / step
    return best[1]


def peer_reports(scene: classifuse.Scene, x: Array, y: Array, train: Array) -> Array:
    """(views, n, classes) probabilities. Raw scores get Platt's scaling, and a gap gets the classes' frequencies."""
    frequencies, reports = np.bincount(y[train]) / len(train), []
    for view in scene.views:
        own, report = x[:, list(view.features)], np.tile(frequencies, (len(y), 1))
        known = ~np.isnan(own).any(axis=1)
        if is_given(view.classifier):
            own = own if own.shape[1] > 1 else np.hstack([1 - own, own])
            report[known] = own[known] / own[known].sum(axis=1, keepdims=True)
        else:
            rows = train[known[train]]
            model = make_pipeline(StandardScaler(), LogisticRegression()).fit(own[rows], y[rows])
            report[known] = model.predict_proba(own[known])
        reports.append(report)
    return np.array(reports)


def one_split(scene: classifuse.Scene, train: Array, test: Array) -> list[tuple[float, float]]:
    data = samples(scene)
    x, y = data.x, data.y[:, 0]
    reports = peer_reports(scene, x, y, train)
    logs = np.hstack(list(np.log(np.maximum(reports, 1e-6))))
    model = classifuse.SpecifiedClassifier(specification_of(scene, scene.recipe))
    answers = [
        max(reports, key=lambda report: (report[train].argmax(axis=1) == y[train]).mean())[test],
        reports[:, test].mean(axis=0),
        np.tensordot(greedy_weights(reports[:, train], y[train], error), reports[:, test], 1),
        np.tensordot(greedy_weights(reports[:, train], y[train], loss), reports[:, test], 1),
        LogisticRegression(max_iter=2000).fit(logs[train], y[train]).predict_proba(logs[test]),
        model.fit(x[train], y[train], groups=None if data.groups is None else data.groups[train]).predict_proba(
            x[test]
        ),
    ]
    return [(error(proba, y[test]), loss(proba, y[test])) for proba in answers]


def cases(folder: Path) -> Iterator[tuple[str, classifuse.Scene, Callable[..., Any]]]:
    def rows(size: float) -> Callable[..., Any]:
        return lambda x, y, groups: StratifiedShuffleSplit(SPLITS, train_size=size, random_state=0).split(x, y)

    cifar = pandas.read_csv(folder / "cifar10h.csv.gz")
    networks = cifar.filter(regex=f"^(class$|({'|'.join(NETWORKS)})_)")
    yield "CIFAR-10H, five networks", classifuse.load_scene(networks, labels=["class"]), rows(3000)
    votes, random = cifar.filter(like="votes_"), np.random.default_rng(0)
    person = random.multinomial(1, votes.div(votes.sum(axis=1), axis=0))
    pair = cifar.filter(regex="^(class$|densenet_)").join(pandas.DataFrame(person, columns=votes.columns))
    yield "CIFAR-10H, DenseNet and one person", classifuse.load_scene(pair, labels=["class"]), rows(3000)
    yield "Solar flares", classifuse.load_scene(folder / "flares_c1.csv", labels=["flare"]), rows(0.5)
    variants = pandas.read_csv(folder / "variants_exovar.csv.gz").filter(regex="^(?!published_)")
    genes = GroupShuffleSplit(SPLITS, train_size=0.5, random_state=0).split
    yield "ExoVar, by gene", classifuse.load_scene(variants, labels=["class"], group="gene"), genes
    yield "Replay-Attack", classifuse.load_scene(folder / "replay_attack.csv", labels=["trial"]), rows(0.5)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn's, about convergence
    print(
        "| Table | Best single | Mean | Greedy, by error | Greedy, by log loss | Logistic stacking | Learned product |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for title, scene, splitter in cases(Path(sys.argv[1])):
        data = samples(scene)
        results = np.mean([one_split(scene, *split) for split in splitter(data.x, data.y[:, 0], data.groups)], axis=0)
        print(f"| {title} | " + " | ".join(f"{wrong:.2f} ({value:.3f})" for wrong, value in results) + " |", flush=True)
