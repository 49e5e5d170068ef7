"""Accuracy at three samples a cell, for docs/methods.md: python benchmarks/few_samples.py [FOLDER ...]

The folders may hold the public tables named below that do not ship with Classifuse.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from public import find_table
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from classifuse import ComplementaryClassifier, SharedStructureClassifier
from classifuse.core.base.arrays import Array
from classifuse.core.models.data import Data

DRAWS, SAMPLES = 60, 3
NOT_FEATURES = ["fold", "speaker", "year"]
# Each file's labels: their names, or how many of the first columns they are.
CHOSEN_ON: dict[str, Any] = {
    "peterson_barney.csv": ["type", "vowel"],
    "penguins.csv": ["species", "sex"],
    "ais.csv": 2,
    "edm.csv": 2,
    "howells.csv.gz": 2,
    "jura.csv": 2,
    "olive.csv": 2,
    "possum.csv": 2,
    "wq_plants.csv": 7,
}
HELD_BACK: dict[str, Any] = {
    "cars93.csv": 2,
    "emotions.csv.gz": 6,
    "hsb2.csv": 2,
    "kangaroos.csv": 2,
    "parkinson_speech.csv.gz": 2,
    "wine_quality.csv.gz": 2,
}


def read(path: Path, labels: Any) -> Data:
    """The complete rows, without the columns that have gaps in a tenth of them."""
    table = pandas.read_csv(path)
    labels = list(table.columns[:labels]) if isinstance(labels, int) else labels
    features = table.drop(columns=labels + NOT_FEATURES, errors="ignore").select_dtypes("number")
    features = features.columns[features.isna().mean() < 0.1]
    table = table[[*labels, *features]].dropna()
    y = np.column_stack([pandas.factorize(table[label])[0] for label in labels])
    return Data(table[features].to_numpy(float), y, tuple(y.max(axis=0) + 1))


def draws(data: Data) -> Iterator[tuple[Data, Data]]:
    random, cell = np.random.default_rng(0), data.cells[1]
    for _ in range(DRAWS):
        order, train = random.permutation(len(data)), np.zeros(len(data), bool)
        train[order] = pandas.Series(cell[order]).groupby(cell[order]).cumcount() < SAMPLES
        yield data.take(train), data.take(~train)


def naive_labels(train: Data, x: Array) -> Iterator[Array]:
    """scikit-learn's discriminant, plain and with Ledoit and Wolf's shrinkage; on the cells, and on each label."""
    cells, cell = train.cells
    for model in (LinearDiscriminantAnalysis(), LinearDiscriminantAnalysis("lsqr", shrinkage="auto")):
        yield cells[model.fit(train.x, cell).predict(x)]
        yield np.column_stack([model.fit(train.x, y).predict(x) for y in train.y.T])


def shared_structure_labels(train: Data, x: Array) -> Array:
    return SharedStructureClassifier().fit(train.x, train.y).predict(x)


def chain_labels(experts: str, train: Data, x: Array) -> Array:
    return ComplementaryClassifier(experts=experts).fit(train.x, train.y).predict(x)


def accuracies(data: Data) -> list[float]:
    """Of the best naive model, of shared structure, and with two labels of the chain's two kinds of expert."""
    found = []
    for train, test in draws(data):
        answers = [*naive_labels(train, test.x), shared_structure_labels(train, test.x)]
        if len(data.sizes) == 2:
            answers += [chain_labels(experts, train, test.x) for experts in ("independent", "hint")]
        found.append([100 * (labels == test.y).mean() for labels in answers])
    means = np.mean(found, axis=0).tolist()
    return [max(means[:4]), *means[4:]]


def main(folders: list[Path]) -> None:
    warnings.simplefilter("ignore")  # scikit-learn's, about cells of one row
    print("| Table | Best naive | Shared structure | Difference | Independent experts | Hint experts |")
    print("|---|--:|--:|--:|--:|--:|")
    for title, tables in (("chosen on", CHOSEN_ON), ("held back", HELD_BACK)):
        rows = {}
        for name, labels in tables.items():
            if path := find_table(name, folders):
                rows[name.partition(".")[0]] = accuracies(read(path, labels))
        if rows:
            rows[f"**Mean, {title}**"] = np.mean([row[:2] for row in rows.values()], axis=0).tolist()
        for name, (naive, shared, *chains) in rows.items():
            others = " | ".join([f"{chain:.1f}" for chain in chains] or ["", ""])
            print(f"| {name} | {naive:.1f} | {shared:.1f} | {shared - naive:+.1f} | {others} |", flush=True)


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
