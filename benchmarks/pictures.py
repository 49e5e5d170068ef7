"""How far the default picture agrees with the model, for docs/planes.md: python benchmarks/pictures.py FOLDER ...

The picture's score is the share of the samples that are drawn in their own class's region. It should be the model's
cross-validated accuracy, as `classifuse evaluate` gives it. The folders hold the public tables named below that do
not ship with Classifuse.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas
from public import find_table
from sklearn import datasets

import classifuse
from classifuse.core.scene.sampling import samples

SIDE = 400
MOST_CLASSES = 10
NOISE_DRAWS = 20
# Each file's labels, or how many of its first columns they are.
TABLES: dict[str, int | list[str]] = {
    "penguins.csv": ["species", "sex"],
    "peterson_barney.csv": ["type", "vowel"],
    "mfeat.csv.gz": ["digit"],
    "deterding.csv": ["sex", "vowel"],
    "hillenbrand.csv": ["type", "vowel"],
    **dict.fromkeys(["prokaryotic.csv.gz", "msrc_v5.csv.gz", "breast_tcga.csv.gz", "wdbc.csv"], 1),
    **dict.fromkeys(["howells.csv.gz", "ais.csv", "possum.csv", "kangaroos.csv", "wine_quality.csv.gz", "hsb2.csv"], 2),
    **dict.fromkeys(["cars93.csv", "olive.csv", "jura.csv", "edm.csv", "parkinson_speech.csv.gz"], 2),
    "emotions.csv.gz": 6,
    "wq_plants.csv": 7,
}
# No choice was made on these.
HELD_BACK = {"cifar10h.csv.gz": 1, "flares_c1.csv": 1, "variants_exovar.csv.gz": 1, "replay_attack.csv": 1}
BUNDLED = (datasets.load_iris, datasets.load_wine, datasets.load_digits)


def picture_score(scene: classifuse.Scene, label: int) -> float:
    found = classifuse.decision_map(scene, SIDE, SIDE, label=label)
    low, high = np.reshape(found.extent, (2, 2)).T
    pixels = np.floor((found.places - low) / (high - low) * SIDE)
    inside = ((pixels >= 0) & (pixels < SIDE)).all(axis=1)
    across, up = pixels[inside].astype(int).T
    return 100 * float((found.labels[label, up, across] == samples(scene).y[inside, label]).mean())


def both_scores(scene: classifuse.Scene) -> Iterator[tuple[int, float, float]]:
    accuracies = 100 * classifuse.rank(scene, [scene.recipe], metric="accuracy").rows[0].tally.accuracy
    for label, accuracy in enumerate(accuracies):
        if scene.sizes[label] <= MOST_CLASSES:
            yield label, accuracy, picture_score(scene, label)


def table(name: str) -> classifuse.Scene:
    path = find_table(name, list(map(Path, sys.argv[1:])))
    labels = {**TABLES, **HELD_BACK}[name]
    if isinstance(labels, int):
        labels = list(pandas.read_csv(path, nrows=0).columns[:labels])
    return classifuse.load_scene(path, labels=labels)


def noise(seed: int) -> classifuse.Scene:
    values = np.random.default_rng(seed).normal(size=(100, 80))
    return classifuse.load_scene(pandas.DataFrame(values).add_prefix("x").assign(label=["a", "b"] * 50))


def report(scenes: Iterable[tuple[str, classifuse.Scene]]) -> None:
    print("| Table | Label | Classes | Cross-validated | Picture |\n|---|---|--:|--:|--:|")
    gaps, sizes = [], []
    for name, scene in scenes:
        for label, accuracy, picture in both_scores(scene):
            own = scene.labels[label]
            print(f"| {name.partition('.')[0]} | {own.name} | {len(own.classes)} | {accuracy:.1f} | {picture:.1f} |")
            gaps.append(abs(picture - accuracy))
            sizes.append(len(own.classes))
    print(f"\nMean gap over {len(gaps)} labels: {np.mean(gaps):.1f}")
    print(f"Largest gap with up to three classes: {np.max(gaps, where=np.array(sizes) <= 3, initial=0):.1f}\n")


def main() -> None:
    report((name, table(name)) for name in TABLES)
    bundled = [(load.__name__[5:], classifuse.load_scene(load(as_frame=True).frame)) for load in BUNDLED]
    report([*((name, table(name)) for name in HELD_BACK), *bundled])
    for name in ("digits", "vowels", "penguins"):
        scores = [f"{accuracy:.1f}, {picture:.1f}" for _, accuracy, picture in both_scores(classifuse.load_scene(name))]
        print(f"The example {name}: {'; '.join(scores)}")
    _, accuracy, picture = np.mean([next(both_scores(noise(seed))) for seed in range(NOISE_DRAWS)], axis=0)
    print(f"Noise, 100 × 80, mean of {NOISE_DRAWS} draws: {accuracy:.1f}, {picture:.1f}")


if __name__ == "__main__":
    main()
