"""The accuracy and the time of `auto`, for docs/methods.md: python benchmarks/auto.py record|others FOLDER ...

The folders hold the public tables named below that do not ship with Classifuse. Every figure is a mean over ten
stratified 80/20 splits.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from public import find_table
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from classifuse import MethodClassifier
from classifuse.core.base.arrays import Array
from classifuse.core.tables.roles import guess_views

SPLITS = 10
NOT_FEATURES = ["fold", "speaker", "year", "listeners_correct_pct"]
# Duan et al., Deep Fuzzy Multi-view Learning for Reliable Classification, ICML 2025, Table 2.
RECORD = {"mfeat.csv.gz": 99.20, "scene15.csv.gz": 79.41, "landuse21.csv.gz": 76.71, "leaves100.csv.gz": 99.78}
# Each file's label, and how many of its first columns are labels. The constants were chosen on the first group.
CHOSEN_ON = {
    "prokaryotic.csv.gz": ("class", 1),
    "msrc_v5.csv.gz": ("class", 1),
    "breast_tcga.csv.gz": ("subtype", 1),
    "wdbc.csv": ("diagnosis", 1),
    "parkinson_speech.csv.gz": ("diagnosis", 2),
    "howells.csv.gz": ("population", 2),
    "ais.csv": ("sport", 2),
    "olive.csv": ("area", 2),
    "jura.csv": ("rock", 2),
    "wine_quality.csv.gz": ("quality", 2),
    "deterding.csv": ("vowel", 3),
}
HELD_BACK = {
    "cars93.csv": ("Type", 2),
    "edm.csv": ("DGap", 2),
    "emotions.csv.gz": ("happy-pleased", 6),
    "hillenbrand.csv": ("vowel", 0),
    "hsb2.csv": ("prog", 2),
    "kangaroos.csv": ("species", 2),
    "penguins.csv": ("sex", 0),
    "peterson_barney.csv": ("vowel", 0),
    "possum.csv": ("site", 2),
    "wq_plants.csv": ("Nitzschia", 7),
}


def read(name: str, label: str, n_labels: int) -> tuple[Array, Array, list[list[int]]]:
    """The rows, their classes, and the views that an import would guess."""
    folders = list(map(Path, sys.argv[2:]))
    table = pandas.read_csv(find_table(name, folders)).dropna(subset=label)
    features = table.drop(columns=[label, *table.columns[:n_labels], *NOT_FEATURES], errors="ignore")
    features = features.select_dtypes("number")
    owners = np.array(guess_views(list(features.columns)))
    views = [np.flatnonzero(owners == owner).tolist() for owner in dict.fromkeys(owners)]
    return features.to_numpy(float), pandas.factorize(table[label])[0], views


def stacking(views: list[list[int]]) -> StackingClassifier:
    """The quickest such stack: the discriminant, and a support vector machine without probabilities."""
    members = [
        (f"{number} {type(model).__name__}", make_pipeline(make_column_transformer((StandardScaler(), view)), model))
        for number, view in enumerate(views)
        for model in (LinearDiscriminantAnalysis(), SVC())
    ]
    return StackingClassifier(members, LogisticRegression(max_iter=1000))


def trials(x: Array, y: Array, makers: list[Callable[[], Any]]) -> Array:
    """(models, splits, 2): accuracy in per cent, and the seconds to fit and predict. The models take turns."""

    def trial(make: Callable[[], Any], train: Array, test: Array) -> tuple[float, float]:
        start = time.perf_counter()
        return 100 * make().fit(x[train], y[train]).score(x[test], y[test]), time.perf_counter() - start

    splits = StratifiedShuffleSplit(SPLITS, test_size=0.2, random_state=0).split(x, y)
    return np.array([[trial(make, train, test) for make in makers] for train, test in splits]).swapaxes(0, 1)


def against_the_record() -> Iterator[str]:
    yield "| Table | The record | `auto` | Stacking | Stacking's time over ours |\n|---|--:|--:|--:|--:|"
    for name, record in RECORD.items():
        x, y, views = read(name, "digit" if name.startswith("mfeat") else "class", 0)
        ours, theirs = trials(x, y, [partial(MethodClassifier, "auto", views=views), partial(stacking, views)])
        accuracy = f"{ours[:, 0].mean():.2f} ± {ours[:, 0].std(ddof=1) / SPLITS**0.5:.2f}"
        ratio = f"{theirs[:, 1].mean() / ours[:, 1].mean():.1f} ({ours[:, 1].mean():.1f} s)"
        yield f"| {name.partition('.')[0]} | {record:.2f} | {accuracy} | {theirs[:, 0].mean():.2f} | {ratio} |"


def against_the_best_of_three() -> Iterator[str]:
    models = [SVC, partial(RandomForestClassifier, random_state=0), partial(LogisticRegression, max_iter=2000)]

    def peer(model: Callable[[], Any]) -> Any:
        return make_pipeline(SimpleImputer(), StandardScaler(), model())

    for title, tables in (("Chosen on", CHOSEN_ON), ("Held back", HELD_BACK)):
        gaps = []
        for name, label in tables.items():
            x, y, views = read(name, *label)
            makers = [partial(MethodClassifier, "auto", views=views), *(partial(peer, model) for model in models)]
            ours, *theirs = trials(x, y, list(makers))[:, :, 0].mean(axis=1)
            gaps.append(ours - max(theirs))
            yield f"{name}: auto {ours:.1f}; SVM, forest and logistic regression {np.round(theirs, 1).tolist()}"
        yield f"{title}: {np.mean(gaps):+.1f} points against the best, from {min(gaps):+.1f} to {max(gaps):+.1f}\n"


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn's, about collinear features and convergence
    for line in {"record": against_the_record, "others": against_the_best_of_three}[sys.argv[1]]():
        print(line, flush=True)
