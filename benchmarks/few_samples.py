"""Accuracy with few samples, for the table in docs/methods.md: python benchmarks/few_samples.py [FOLDER]

FOLDER may hold hillenbrand.csv and deterding.csv, which do not ship with Classifuse.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from classifuse.core import load_scene
from classifuse.core.fitting.models import fit_recipe
from classifuse.core.models.data import Data
from classifuse.core.models.registry import method_choice
from classifuse.core.models.training import TrainingSet
from classifuse.core.scene.layouts import make_layout
from classifuse.core.scene.sampling import fresh_test, samples
from classifuse.core.scene.scene import Recipe, Scene
from classifuse.resources import ROOT

DRAWS = 60
METHODS = {
    "combined": method_choice("combined"),
    "separated": method_choice("separated"),
    "independent experts": method_choice("complementary"),
    "hint experts": method_choice("complementary", experts="hint"),
    "shared structure": method_choice("shared-structure"),
}
TABLES = {
    "Peterson–Barney, type × vowel": ("peterson_barney.csv", "type vowel", "f0 f1 f2 f3"),
    "Hillenbrand, type × vowel": ("hillenbrand.csv", "type vowel", "dur f0 f1 f2 f3"),
    "Penguins, species × sex": ("penguins.csv", "species sex", "bill_* flipper_* body_*"),
    "Deterding, sex × vowel": ("deterding.csv", "sex vowel", "x*"),
    "Penguins, species × island": ("penguins.csv", "species island", "bill_* flipper_* body_*"),
    "Deterding, speaker × vowel": ("deterding.csv", "speaker vowel", "x*"),
}
Trial = tuple[Scene, Data, Data]


def table_trials(scene: Scene, count: int) -> Iterator[Trial]:
    """So many complete rows of each cell, or with 0 four fifths of them; the rest are the test."""
    data, random = samples(scene), np.random.RandomState(0)
    data = data.take(~np.isnan(data.x).any(axis=1))
    for _ in range(DRAWS):
        train = np.zeros(len(data), bool)
        for cell in range(len(data.cells[0])):
            rows = random.permutation(np.flatnonzero(data.cells[1] == cell))
            train[rows[: count or int(0.8 * len(rows))]] = True
        yield scene, data.take(train), data.take(~train)


def random_trials(count: int) -> Iterator[Trial]:
    for seed in range(DRAWS):
        scene = make_layout("random", {"second": 3, "seed": seed, "samples": count or 50})
        yield scene, samples(scene), fresh_test(scene, total=1800)


def main(folders: list[Path]) -> None:
    sets: dict[str, Callable[[int], Iterator[Trial]]] = {}
    for title, (name, labels, features) in TABLES.items():
        if path := next((folder / name for folder in folders if (folder / name).exists()), None):
            sets[title] = partial(table_trials, load_scene(path, labels=labels.split(), features=features.split()))
    sets["Nine random centres"] = random_trials
    print("| Data | " + " | ".join(METHODS) + " |\n|---" + "|--:" * len(METHODS) + "|")
    for title, trials in sets.items():
        scores = np.zeros((len(METHODS), 2))
        for column, count in enumerate((3, 0)):
            for scene, train, test in trials(count):
                for row, choice in enumerate(METHODS.values()):
                    hits = fit_recipe(scene, Recipe(choice), TrainingSet(train)).predict(test.x).labels == test.y
                    scores[row, column] += 100 * hits.mean() / DRAWS
        print(f"| {title} | " + " | ".join(f"{few:.1f} ({full:.1f})" for few, full in scores) + " |")


if __name__ == "__main__":
    main([ROOT / "data", *map(Path, sys.argv[1:])])
