"""Write the example scenes in resources/examples. The tests check each caption's claim."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from make_model_outputs import write_model_outputs
from msgspec.structs import replace

from classifuse.core import load_scene, save_scene
from classifuse.core.base.blocks import Block
from classifuse.core.fitting.sources import EXAMPLES
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.models.registry import method_choice
from classifuse.core.models.specification import View
from classifuse.core.scene.contents import add_blobs
from classifuse.core.scene.recipes import BAYES
from classifuse.core.scene.scene import Blob, Feature, Focus, Plane, Recipe, Scene, Tile
from classifuse.core.scene.settings import Layers
from classifuse.core.scene.structure import make_labels, new_scene
from classifuse.resources import ROOT

DATA = ROOT / "data"


def recipe(method: str, classifier: str = "lda", true: bool = False, dimensions: int = 0, **params: Any) -> Recipe:
    """With the textbook's Gaussians, as in the papers."""
    settings: dict[str, Any] = {"dimensions": dimensions} if dimensions else {}
    settings["shrinkage"] = "none"
    return Recipe(method_choice(method, **params), classifier_choice(classifier, **settings), true)


def blob(classes: Sequence[int], centre: Any, spreads: Any, count: int = 100, correlation: float = 0) -> Blob:
    spreads = np.broadcast_to(spreads, len(centre))
    links = np.where(np.eye(len(centre)), 1, correlation)
    return Blob(0, tuple(classes), tuple(map(float, centre)), Block(links * np.outer(spreads, spreads)), count, 0)


def design(blobs: Sequence[Blob], method: Recipe, layers: Sequence[str] = (), **more: Any) -> Scene:
    scene = add_blobs(new_scene(max(each.classes[0] for each in blobs) + 1), blobs)
    return replace(scene, recipe=method, layers=Layers(**dict.fromkeys(layers, True)), **more)


def three(spreads: Sequence[Any], counts: Sequence[int] = (100, 100, 100), correlation: float = 0) -> list[Blob]:
    centres = ((-1.6, -0.6), (1.5, -0.9), (0.2, 1.3))
    return [blob([k], centres[k], spreads[k], counts[k], correlation) for k in range(3)]


def grid(centres: dict[tuple[int, ...], Any], count: int = 50, spread: float = 0.3, **more: Any) -> Scene:
    blobs = [blob(cell, centre, spread, count) for cell, centre in centres.items()]
    labels = make_labels({"s": "ABC", "c": "123"})
    return design(blobs, more.pop("method", recipe("complementary", dimensions=2)), **{"labels": labels, **more})


def paper_figure(rows: Sequence[tuple[int, float]]) -> dict[str, Any]:
    """Compare as in the second paper's figures: the samples, then L = 1 and L = 2."""
    tiles = [
        Tile(recipe("complementary", dimensions=dimensions, beta=beta) if dimensions else None, label)
        for label, beta in rows
        for dimensions in (0, 1, 2)
    ]
    return {"tiles": tuple(tiles), "columns": 3}


def tiles(*recipes: Recipe, labels: int = 1) -> dict[str, Any]:
    chosen = tuple(Tile(each, label) for label in range(labels) for each in recipes)
    return {"tiles": chosen, "columns": len(recipes) if labels > 1 else 0, "comparing": True}


def told(scene: Scene, title: str, caption: str) -> Scene:
    return replace(scene, title=title, caption=caption)


def one_label_examples() -> dict[str, Scene]:
    uneven = [(0.9, 0.55), (0.6, 0.8), (0.75, 0.55)]
    plain = recipe("product", "qda", True, reports="density", prior=False)
    joined = recipe("concatenation", "qda", True)
    correlated = [blob([k], (0.55 * s, -0.55 * s), 1.0, correlation=0.88) for k, s in enumerate((-1, 0, 1))]
    correlated = [replace(b, centre=(b.centre[0] * 2.6, b.centre[1] * 0.1)) for b in correlated]
    features = tuple(Feature(f"{view}{index}") for view in "xy" for index in range(1, 7))
    halves = (View(0, "X", tuple(range(6))), View(1, "Y", tuple(range(6, 12))))
    far = np.zeros((3, 12))
    far[:, [0, 6]] = (-1.6, -0.9), (1.6, -0.9), (0, 1.7)
    pairs = {"features": tuple(map(Feature, ("x1", "x2", "y1", "y2"))), "plane": Plane(((0, 1), (2, 3)))}
    pairs["views"] = (View(0, "X", (0, 1)), View(1, "Y", (2, 3)))
    spots = ((-1.3, -0.6, 1.2, 0.7), (1.3, -0.6, -0.2, -1.2), (0, 1.3, -1.2, 0.8))
    panel = (View(0, "Gaussian 1", (0, 1)), View(1, "Gaussian 2", (0, 1), classifier_choice("lda", shrinkage="none")))
    panel += (View(2, "Tree", (0, 1), classifier_choice("tree", leaf=1)),)
    return {
        "product-rule": told(
            design(three(uneven), recipe("product", "qda"), ["bayes"]),
            "The product rule",
            "Each view sees one feature, and the product rule multiplies what they believe. Drag a centre: the "
            "boundary stays near the best possible one (dashed). Tilt an ellipse by its handle, and they part.",
        ),
        "fact-1": told(
            design(three(uneven), plain, fact=1, rival=BAYES),
            "Fact 1: the product is Bayes' rule",
            "With independent views and equal priors, the product of the densities is the Bayes rule. Move or "
            "stretch any class and the two still agree everywhere. Tilt one, and hatching shows where they differ.",
        ),
        "unequal-priors": told(
            design(three(uneven, (400, 50, 50)), plain, ["bayes"], fact=1, rival=BAYES),
            "Unequal priors break Fact 1",
            "A is eight times as common as B or C, which the plain product of densities ignores, so A's region is too "
            "small. Drag A closer to see it cost more. Tick Prior term, and the hatching vanishes.",
        ),
        "fact-2": told(
            design(
                three([(0.95, 0.5), (0.45, 0.8), (0.65, 0.65)]),
                recipe("product", "isotropic", True, reports="kernel", prior=False),
                fact=2,
                rival=recipe("weighted-distance", true=True),
            ),
            "Fact 2: the product is a weighted distance",
            "Multiplying unnormalised kernels picks the nearest centre, measured in each class's own spreads. Stretch "
            "any class and the two still agree. Let the views report densities, and they part.",
        ),
        "fact-3": told(
            design([blob([k], spots[k], 0.85) for k in range(3)], plain, fact=3, rival=joined, **pairs),
            "Fact 3: the product is concatenation",
            "Each plot is a view of two features, uncorrelated with the other view. Tilt any ellipse: the product "
            "still equals one Gaussian on all four features. Drag the cross in one plot to move the other's slice.",
        ),
        "correlation": told(
            design(correlated, plain, ["bayes"], fact=3, rival=joined),
            "Correlation breaks the product",
            "Within each class x and y rise together, which neither view can see, so the product's boundaries cut "
            "across the ellipses and lose over 20 points of accuracy. Turn each ellipse flat by a handle, or set "
            "Correlation to 0, and the hatching vanishes.",
        ),
        "curse": told(
            design(
                [blob([k], far[k], 1.0, 8) for k in range(3)],
                recipe("product"),
                features=features,
                views=halves,
                plane=Plane(((0, 6),)),
                **tiles(recipe("product"), recipe("concatenation")),
            ),
            "The curse of dimensionality",
            "Twelve features, ten of them noise, and only eight samples a class. The product estimates two small "
            "covariances and usually beats concatenation: draw new samples to check. With 200 a class the gap closes.",
        ),
        "sum-equals-product": told(
            design([three(uneven)[0], blob([1], (0.9, 0.7), uneven[1])], recipe("sum", "qda", prior=False)),
            "Sum equals product for two classes",
            "With two classes and two views, the sum and the product decide alike everywhere, however far you zoom "
            "out. Drag anything to check. Add a third class and place it, and they part.",
        ),
        "veto": told(
            design(
                three([(1.15, 0.95)] * 3),
                recipe("product", "qda"),
                views=panel,
                **tiles(recipe("single-view", "qda", view=2), *(recipe(r, "qda") for r in ("product", "sum", "vote"))),
            ),
            "One bad view vetoes the product",
            "Three classifiers see the same features, and one is an overfitted tree that answers only 0 or 1. Its "
            "zeros veto the others in the product, while the vote overrules it. Drag a class and compare the scores.",
        ),
    }


def two_label_examples() -> dict[str, Scene]:
    steps = list(np.ndindex(3, 3))
    matrix = {(s, c): (s - 1 + 0.6 * (c - 1), (c - 1) * (1 + 0.25 * (s - 1))) for s, c in steps}
    units = [np.array([np.cos(angle), np.sin(angle)]) for angle in np.radians([90, 210, 330])]
    cluster = {(s, c): 2 * units[c] + 0.6 * units[s] for s, c in steps}
    order = ((0, 0), (1, 1), (2, 2), (1, 2), (2, 0), (0, 1), (2, 1), (0, 2), (1, 0))
    scattered = {cell: (index % 3 - 1, index // 3 - 1) for index, cell in enumerate(order)}
    cube = {(a, b, c): (1.2 * a + 0.5 * b + 2.6 * c, 1.2 * b + 0.5 * c - 0.3 * a) for a, b, c in np.ndindex(2, 2, 2)}
    names = {"shape": ("round", "square"), "size": ("small", "large"), "shade": ("pale", "deep")}
    rivals = recipe("complementary"), recipe("combined"), recipe("shared-structure")
    return {
        "matrix": told(
            grid(matrix, **paper_figure([(0, 1), (1, 1), (0, 0.1)])),
            "Two labels in a matrix",
            "Every expert draws straight lines, yet by trading hints they bend the boundaries, and come within a point "
            "or two of the optimum. Drag a blob. Compare shows L=1, L=2 and β=0.1, as in the paper's Figure 2.",
        ),
        "cluster": told(
            grid(cluster, **paper_figure([(0, 1), (1, 1), (0, 0.1)])),
            "Two labels in clusters",
            "A classifier for s alone is no better than chance here, but given c as a hint it is easy. Drag a blob, or "
            "try the Separated method. Compare shows that L=1 is too few dimensions, and what β=0.1 changes.",
        ),
        "no-structure": told(
            grid(dict(sorted(scattered.items())), method=rivals[0], **tiles(*rivals[:2], labels=2)),
            "Where the chain fails",
            "No two neighbours share a class, so each expert is asked about places that it has never seen, and the "
            "chain loses to the plain combined classifier. Drag the blobs into rows and columns, and it recovers.",
        ),
        "few-samples": told(
            grid(matrix, 3, method=rivals[0], **tiles(*rivals, labels=2)),
            "Few samples",
            "With three samples a pair, the paper's independent experts usually lose to the combined classifier, and "
            "our shared structure usually beats both. Draw new samples a few times, or drag a blob.",
        ),
        "three-labels": told(
            grid(cube, method=rivals[0], labels=make_labels(names)),
            "Three labels",
            "The paper leaves three labels open. Here the chain redraws one label at a time given the other two, and "
            "comes within two points of the optimum. Drag a blob, and all three plots follow.",
        ),
    }


def models_scene() -> Scene:
    with tempfile.TemporaryDirectory() as folder:
        scene = load_scene(write_model_outputs(Path(folder)))
    views = {view.name: view.id for view in scene.views}
    plane = Plane(odds=(views["network"], views["naive-bayes"]))
    return replace(scene, plane=plane, focus=Focus(0, scene.labels[0].names.index("3")))


def real_examples() -> dict[str, Scene]:
    penguins = load_scene(DATA / "penguins.csv", labels=["species", "sex"], features=["*_mm", "body_mass_g"])
    vowels = load_scene(DATA / "peterson_barney.csv", labels=["type", "vowel"], features=["f?"], group="speaker")
    chain = Recipe(method_choice("complementary"))
    return {
        "penguins": told(
            replace(penguins, recipe=chain),
            "Palmer penguins: species and sex",
            "Four measurements of 333 birds (Gorman, Williams and Fraser). The chain gets over 97% of the species and "
            "about 90% of the sexes. Each label has a plane of its own, whose axes name the measurements that tell it.",
        ),
        "vowels": told(
            replace(vowels, plane=replace(vowels.plane, axes=((2, 1),)), recipe=chain),
            "Peterson and Barney's vowels",
            "Ten vowels from men, women and children, tested on unseen speakers. Trading hints beats separate "
            "classifiers by about three points on each label. Under Plane, tick two close vowels to part just those.",
        ),
        "digits": told(
            replace(load_scene(DATA / "mfeat.csv.gz", labels=["digit"]), recipe=Recipe(method_choice("product"))),
            "Handwritten digits in six views",
            "Duin's 2,000 digits have 649 features in six views. Their product errs on under 2%, less than any one "
            "view. Point at the plot to see what each view believes, or set a view's weight to 0.",
        ),
        "models": told(
            models_scene(),
            "Five trained models",
            "Five classifiers' saved outputs on 1,500 digits; neighbours lacks 30% of the rows. Naive Bayes is "
            "overconfident, so the Product rule is no better than the best model. The learned product turns it down, "
            "and halves the errors.",
        ),
    }


def main() -> None:
    scenes = one_label_examples() | two_label_examples() | real_examples()
    pair = scenes["sum-equals-product"]
    scenes["sum-equals-product"] = replace(pair, rival=recipe("product", "qda", prior=False))
    for old in EXAMPLES.glob("*.json"):
        old.unlink()
    for number, (name, scene) in enumerate(scenes.items(), 1):
        save_scene(scene, EXAMPLES / f"{number:02}-{name}.json")


if __name__ == "__main__":
    main()
