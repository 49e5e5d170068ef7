"""Accuracy as rows are added, for docs/methods.md: python benchmarks/learning_curves.py [FOLDER ...]

Each curve is a mean over draws, and crosses the count at which the rows come to outnumber the features. The folders
may hold the public tables named below that do not ship with Classifuse.
"""

import sys
from pathlib import Path

import numpy as np
import pandas
from public import find_table

from classifuse import BuiltIn, FusionClassifier
from classifuse.core.base.arrays import Array

DRAWS = 20
# The file, its label, the prefixes of its views, the classifier, and the counts of training rows.
CURVES = [
    ("mfeat.csv.gz", "digit", "fou fac kar pix zer mor", "qda", [200, 300, 460, 470, 480, 500, 640, 650, 770, 1000]),
    ("mfeat.csv.gz", "digit", "pix", "lda", [50, 100, 200, 240, 250, 260, 300, 500, 1000]),
    ("breast_tcga.csv.gz", "subtype", "mirna", "lda", [30, 60, 120, 160, 180, 186, 188, 192, 200, 204]),
    ("breast_tcga.csv.gz", "subtype", "mrna", "lda", [30, 60, 120, 160, 190, 200, 202, 204, 208]),
    ("wdbc.csv", "diagnosis", "mean se worst", "qda", [10, 16, 20, 22, 24, 30, 60, 200, 400]),
    ("msrc_v5.csv.gz", "class", "cm", "qda", [21, 28, 35, 70, 140, 168, 175, 182]),
    ("leaves100.csv.gz", "class", "v1 v2 v3", "lda", [200, 300, 400, 800, 1200]),
]


def curve(model: FusionClassifier, x: Array, y: Array, counts: list[int]) -> Array:
    """Each draw adds rows to the same start, and tests every count on the rows that none of them uses."""
    random, found = np.random.default_rng(0), []
    draws = max(DRAWS, 2000 // (len(y) - max(counts)))
    for _ in range(draws):
        order = random.permutation(len(y))
        classes = pandas.Series(y[order]).groupby(y[order])
        order = order[np.argsort((classes.cumcount() + 0.5) / classes.transform("size"), kind="stable")]
        test = order[max(counts) :]
        found.append([model.fit(x[order[:n]], y[order[:n]]).score(x[test], y[test]) for n in counts])
    return np.asarray(100 * np.mean(found, axis=0))


def main(folders: list[Path]) -> None:
    print("| Table, views, classifier | Rows | Accuracy | Largest fall | Textbook's largest fall |")
    print("|---|--:|--:|--:|--:|")
    for name, label, prefixes, classifier, counts in CURVES:
        path = find_table(name, folders)
        if path is None:
            continue
        table = pandas.read_csv(path)
        views = [np.flatnonzero(table.columns.str.startswith(prefix)) for prefix in prefixes.split()]
        x, y = table.apply(pandas.to_numeric, errors="coerce").to_numpy(), pandas.factorize(table[label])[0]
        shrunk, textbook = (
            curve(FusionClassifier(BuiltIn(classifier, {"shrinkage": shrinkage}), views), x, y, counts)
            for shrinkage in ("auto", "none")
        )
        falls = [f"{(np.maximum.accumulate(values) - values).max():.1f}" for values in (shrunk, textbook)]
        title = f"{name.partition('.')[0]}, {prefixes if len(views) == 1 else 'all'}, `{classifier}`"
        cells = [title, f"{counts[0]:,} to {counts[-1]:,}", f"{shrunk[0]:.1f} to {shrunk[-1]:.1f}", *falls]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
