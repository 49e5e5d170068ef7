"""Write the example scenes in resources/examples, and their thumbnails. The tests check each caption's claim."""

import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from make_model_outputs import write_model_outputs
from msgspec.structs import replace
from thumbnails import thumbnail

from classifuse.app.cli.parser import EXAMPLES
from classifuse.core import load_scene, save_scene
from classifuse.core.base.blocks import Block
from classifuse.core.display.panels import shown_recipes
from classifuse.core.evaluation.engine import score
from classifuse.core.fitting.examples import thumbnail_of
from classifuse.core.fitting.models import fitted
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.models.registry import method_choice
from classifuse.core.models.specification import View
from classifuse.core.scene.contents import add_blobs, redraw
from classifuse.core.scene.parting import with_label_planes
from classifuse.core.scene.plane import frames, sample_places
from classifuse.core.scene.recipe import Focus, Recipe
from classifuse.core.scene.recipes import BAYES
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.scene import Blob, Feature, Plane, Scene, Tile
from classifuse.core.scene.settings import FigureStyle, Layers
from classifuse.core.scene.slide import Pin, Slide
from classifuse.core.scene.structure import change_view, make_labels, new_scene
from classifuse.core.scene.validation import validated
from classifuse.resources import ROOT

DATA = ROOT / "data"
DRAWS = 40


def recipe(method: str, classifier: str = "lda", true: bool = False, dimensions: int = 0, **params: Any) -> Recipe:
    """With the textbook's Gaussians, as in the papers."""
    settings: dict[str, Any] = {"dimensions": dimensions} if dimensions else {}
    settings["shrinkage"] = "none"
    return Recipe(method_choice(method, **params), classifier_choice(classifier, **settings), true)


def blob(classes: Sequence[int], centre: Any, spreads: Any, count: int = 100, correlation: float = 0) -> Blob:
    spreads = np.broadcast_to(spreads, len(centre))
    links = np.where(np.eye(len(centre)), 1, correlation)
    return Blob(0, tuple(classes), tuple(map(float, centre)), Block(links * np.outer(spreads, spreads)), count, 0)


def design(blobs: Sequence[Blob], method: Recipe, **more: Any) -> Scene:
    scene = add_blobs(new_scene(max(each.classes[0] for each in blobs) + 1), blobs)
    return replace(scene, recipe=method, **more)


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


def tiles(*recipes: Recipe, labels: int = 1, columns: int = 0) -> dict[str, Any]:
    chosen = tuple(Tile(each, label) for label in range(labels) for each in recipes)
    columns = len(recipes) if labels > 1 else columns
    return {"tiles": chosen, "columns": columns, "comparing": True, "figure": FigureStyle(scores=True)}


def two_sides(fact: int, rival: Recipe, **layers: bool) -> dict[str, Any]:
    return {"fact": fact, "rival": rival, "layers": Layers(beside=True, strips=False, **layers)}


def pinned(x: float, y: float, plays: str = "") -> Slide:
    return Slide(pin=Pin(0, (x, y), (x, y)), plays=plays)


def told(scene: Scene, title: str, caption: str) -> Scene:
    return replace(scene, title=title, caption=caption)


def typical(scene: Scene) -> Scene:
    """Of many draws of its samples, the one in which its panels' scores are nearest to their medians."""
    draws = list(itertools.accumulate(range(DRAWS), lambda drawn, _: redraw(drawn), initial=validated(scene)))
    cards = [score(drawn, shown_recipes(drawn), with_training=False) for drawn in draws]
    scores = np.array([[tally.accuracy for tally in card.tests if not isinstance(tally, str)] for card in cards])
    return draws[int(np.abs(scores - np.median(scores, axis=0)).max(axis=(1, 2)).argmin())]


def separate_views(names: str, gap: float, count: int, method: Recipe, **more: Any) -> Scene:
    """A feature for each view. In each, the three classes lie `gap` spreads apart, in another order."""
    orders = np.array([(-1, 0, 1), (0, 1, -1), (1, -1, 0)] * 2)[: len(names)]
    blobs = [blob([k], gap * orders[:, k], 1.0, count) for k in range(3)]
    views = tuple(View(index, name.upper(), (index,)) for index, name in enumerate(names))
    return with_label_planes(design(blobs, method, features=tuple(map(Feature, names)), views=views, **more))


UNEVEN = [(0.9, 0.55), (0.6, 0.8), (0.75, 0.55)]


def product_examples() -> dict[str, Scene]:
    plain = recipe("product", "qda", True, reports="density", prior=False)
    joined = recipe("concatenation", "qda", True)
    correlated = [blob([k], (1.43 * s, -0.055 * s), 1.0, correlation=0.88) for k, s in enumerate((-1, 0, 1))]
    features = tuple(Feature(f"{view}{index}") for view in "xy" for index in range(1, 7))
    halves = (View(0, "X", tuple(range(6))), View(1, "Y", tuple(range(6, 12))))
    far = np.zeros((3, 12))
    far[:, [0, 6]] = (-1.6, -0.9), (1.6, -0.9), (0, 1.7)
    pairs: dict[str, Any] = {
        "features": tuple(map(Feature, ("x1", "x2", "y1", "y2"))),
        "plane": Plane(((0, 1), (2, 3)), through=(0.0,) * 4),
    }
    pairs["views"] = (View(0, "X", (0, 1)), View(1, "Y", (2, 3)))
    spots = ((-1.3, -0.6, 1.2, 0.7), (1.3, -0.6, -0.2, -1.2), (0, 1.3, -1.2, 0.8))
    few = design([blob([k], far[k], 1.0, 8) for k in range(3)], recipe("product"), features=features, views=halves)
    return {
        "product-rule": told(
            design(three(UNEVEN), recipe("product", "qda"), layers=Layers(bayes=True)),
            "The product rule",
            "Each view sees one feature, and the product rule multiplies what they believe. Drag a centre: the "
            "boundary stays near the best possible one (dashed). Tilt an ellipse by its handle, and they part.",
        ),
        "fact-1": told(
            design(three(UNEVEN), plain, **two_sides(1, BAYES)),
            "Fact 1: the product is Bayes' rule",
            "With independent views and equal priors, the product of the densities (left) is the Bayes rule (right). "
            "Tilt an ellipse, or give one class more samples, and hatching shows where they differ.",
        ),
        "fact-2": told(
            design(
                three([(0.95, 0.5), (0.45, 0.8), (0.65, 0.65)], (30, 30, 30)),
                recipe("product", "isotropic", True, reports="kernel", prior=False),
                **two_sides(2, recipe("weighted-distance", true=True), distances=True, blobs=False, shading=False),
            ),
            "Fact 2: the product is a weighted distance",
            "Multiplying unnormalised kernels (left) picks the nearest centre, measured in each class's own spreads "
            "(right): rings of one number meet on the boundary. Drag a class and they still do. Let the views report "
            "densities, and the two sides part.",
        ),
        "fact-3": told(
            design([blob([k], spots[k], 0.85, 50) for k in range(3)], plain, **two_sides(3, joined), **pairs),
            "Fact 3: the product is concatenation",
            "Each row is a view of two features, uncorrelated with the other view. Tilt any ellipse: the product "
            "(left) still equals one Gaussian on all four (right). Drag one row's cross to move the other's slice.",
        ),
        "correlation": told(
            design(correlated, plain, **two_sides(3, joined)),
            "Correlation breaks the product",
            "Within each class x and y rise together, which neither view can see. So the product cuts across the "
            "ellipses, and loses over 20 points to one Gaussian on both. Turn each ellipse flat by a handle, or set "
            "Correlation to 0, and the hatching vanishes.",
        ),
        "curse": told(
            typical(replace(few, plane=Plane(((0, 6),)), **tiles(recipe("product"), recipe("concatenation")))),
            "The curse of dimensionality",
            "Twelve features, ten of them noise, and only eight samples a class. The product estimates two small "
            "covariances and usually beats concatenation: draw new samples to check. With 200 a class the gap closes.",
        ),
    }


def sum_examples() -> dict[str, Scene]:
    product, mean = recipe("product", "qda"), recipe("sum", "qda")
    panel = (View(0, "Quadratic", (0, 1)), View(1, "Linear", (0, 1), classifier_choice("lda", shrinkage="none")))
    panel += (View(2, "Tree", (0, 1), classifier_choice("tree", leaf=1)),)
    alone = [recipe("single-view", "qda", view=view.id) for view in panel]
    noisy = separate_views("uvwxyz", 1.2, 100, recipe("sum"), **tiles(recipe("product"), recipe("sum")))
    noisy = replace(noisy, views=tuple(replace(view, noise=0.3) for view in noisy.views), slide=Slide(plays="noise"))
    noisy = replace(noisy, layers=Layers(elsewhere=False))
    learned = recipe("learned-product", "qda")
    loud = design(three([(1.0, 0.9)] * 3, (150,) * 3), learned, **tiles(product, learned))
    loud = replace(change_view(loud, 0, overconfidence=10.0), slide=Slide(plays="overconfidence"))
    return {
        "sum-equals-product": told(
            design([three(UNEVEN)[0], blob([1], (0.9, 0.7), UNEVEN[1])], mean, **two_sides(0, product)),
            "Sum equals product for two classes",
            "With two classes and two views, the sum and the product decide alike everywhere, however far you zoom "
            "out. Drag anything to check. Add a third class and place it, and they part.",
        ),
        "veto": told(
            design(
                three([(1.15, 0.95)] * 3, (60, 60, 60)),
                product,
                views=panel,
                **tiles(*alone, product, mean, recipe("vote", "qda"), columns=3),
            ),
            "One bad view vetoes the product",
            "Above: two good classifiers, and an overfitted tree that answers only 0 or 1. Below: the tree's zeros "
            "veto the others in the product, while the vote overrules it. Drag a class and compare the scores.",
        ),
        "noisy-views": told(
            typical(noisy),
            "Noisy views favour the sum",
            "Six independent views, with random errors in their probabilities. At noise 0.3 the sum is ahead, since "
            "one chance near 0 sinks a class in the product. Press Play: at 0, the product is.",
        ),
        "overconfident": told(
            loud,
            "Undoing overconfidence",
            "View X raises its probabilities to a power, and drowns out Y in the product. The learned product divides "
            "X's exponent by just as much. Press Play: only the left picture changes.",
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
    names = {"font": ("serif", "sans"), "weight": ("light", "bold"), "slant": ("upright", "italic")}
    rivals = recipe("complementary"), recipe("combined"), recipe("shared-structure")
    chain = recipe("complementary", dimensions=2)
    return {
        "matrix": told(
            grid(matrix, layers=Layers(experts=True, blobs=False), **paper_figure([(0, 1), (1, 1), (0, 0.1)])),
            "Two labels in a matrix",
            "Each expert takes a class of the other label as its hint, and draws straight lines (dashed, in that "
            "class's colour). By trading hints they bend the boundaries, to within two points of the optimum. Compare "
            "shows L=1, L=2 and β=0.1, as in the paper's Figure 2.",
        ),
        "cluster": told(
            grid(cluster, **tiles(recipe("separated", dimensions=2), chain, labels=2)),
            "Two labels in clusters",
            "A classifier for s alone (top left) is no better than chance, but c is easy, and given c as a hint so is "
            "s. The chain (right) passes that hint along. Drag a blob, or play its rounds.",
        ),
        "rounds": told(
            grid(cluster, method=recipe("complementary", dimensions=2, rounds=1), slide=pinned(0.3, 1.85, "rounds")),
            "Trading hints, round by round",
            "After one round from a blank guess, c is known, but the experts for s have had no useful hint. Step on, "
            "and c's answer reaches them. Beside the plots is the chain at the pinned point, where p and q settle.",
        ),
        "no-structure": told(
            grid(dict(sorted(scattered.items())), method=rivals[0], **tiles(*rivals[:2], labels=2)),
            "Where the chain fails",
            "No two neighbours share a class, so each expert is asked about places that it has never seen, and the "
            "chain loses to the plain combined classifier. Drag the blobs into rows and columns, and it recovers.",
        ),
        "few-samples": told(
            typical(grid(matrix, 3, method=rivals[0], **tiles(*rivals, labels=2))),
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


def digits_scene() -> Scene:
    """Pinned on the digit that the product gets right against the most of its views."""
    scene = replace(load_scene(DATA / "mfeat.csv.gz", labels=["digit"]), recipe=Recipe(method_choice("product")))
    data = samples(scene)
    recipes = [scene.recipe, *(Recipe(method_choice("single-view", view=view.id)) for view in scene.views)]
    together, *alone = (fitted(scene, each).predict(data.x).labels[:, 0] == data.y[:, 0] for each in recipes)
    row = int((together * (len(alone) - np.sum(alone, axis=0))).argmax())
    across, up = sample_places(scene, frames(scene)[0])[row].tolist()
    return replace(scene, slide=Slide(pin=Pin(0, (across, up), tuple(data.x[row].tolist()), row)))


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
            "Ten vowels from men, women and children, tested on unseen speakers. The kind of speaker is a hint for the "
            "vowel, and the vowel for the speaker. Under Plane, tick two close vowels to part just those.",
        ),
        "digits": told(
            digits_scene(),
            "Handwritten digits in six views",
            "Duin's 2,000 digits have 649 features in six views, whose product errs on under 2%. It gets the pinned "
            "digit right although most of the views do not. Press Esc, and point at any other.",
        ),
        "models": told(
            models_scene(),
            "Five trained models",
            "Among five classifiers' saved outputs on 1,500 digits, naive Bayes is "
            "overconfident: its log-odds run to hundreds. The learned product gives it an exponent near 0, so the "
            "boundary is almost upright. Compare shows the fixed rules.",
        ),
    }


def main() -> None:
    scenes = product_examples() | sum_examples() | two_label_examples() | real_examples()
    for old in (*EXAMPLES.glob("*.json"), *(ROOT / "thumbnails").glob("*.png")):
        old.unlink()
    for number, (name, scene) in enumerate(scenes.items(), 1):
        save_scene(scene, path := EXAMPLES / f"{number:02}-{name}.json")
        thumbnail(load_scene(path)).save(thumbnail_of(path), optimize=True)


if __name__ == "__main__":
    main()
