"""The library against what a user would write with scikit-learn, numpy and pandas."""

import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas
from msgspec.structs import replace
from scipy.special import log_softmax, softmax
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from timing import Result, race

from classifuse.core import decision_map, equilibrium, load_scene
from classifuse.core.base.arrays import Array
from classifuse.core.estimators import ComplementaryClassifier, FusionClassifier, MethodClassifier
from classifuse.core.scene.sampling import fresh_test, samples
from classifuse.core.scene.scene import Scene

SIDE = 1024
CHAIN_PEER = "scikit-learn experts and numpy.linalg.solve"
_SEEDS = itertools.count(1000)


def solve(f: Array, g: Array) -> tuple[Array, Array]:
    """The paper's equations (11) to (14), as written."""
    system = f @ g - np.eye(f.shape[1])
    system[:, -1] = 1
    p = np.linalg.solve(system, np.eye(f.shape[1])[None, :, -1:])
    return p[:, :, 0], (g @ p)[:, :, 0]


def chain_peer(x: Array, y: Array, queries: Array) -> Array:
    def experts(own: Array, hint: Array) -> Array:
        fits = [LinearDiscriminantAnalysis().fit(x[hint == value], own[hint == value]) for value in np.unique(hint)]
        return np.stack([each.predict_proba(queries) for each in fits], axis=2)

    return np.stack([each.argmax(axis=1) for each in solve(experts(*y.T), experts(*y.T[::-1]))])


def _unseen(scene: Scene) -> Scene:
    """With new seeds, so that no cache spares the sampling or the fitting."""
    return replace(scene, blobs=tuple(replace(blob, seed=next(_SEEDS)) for blob in scene.blobs))


def maps() -> Iterator[Result]:
    for name in ("matrix", "cluster"):
        scene = load_scene(name)
        exact = decision_map(scene, SIDE, SIDE, dense=True)
        same = (decision_map(scene, SIDE, SIDE).labels == exact.labels).mean()

        def theirs(scene: Scene = scene, extent: tuple[float, ...] = exact.extent) -> None:
            data = samples(_unseen(scene))
            grid = np.meshgrid(np.linspace(*extent[:2], SIDE), np.linspace(*extent[2:], SIDE))
            chain_peer(data.x, data.y, np.column_stack([axis.ravel() for axis in grid]))

        def ours(dense: bool, scene: Scene = scene) -> Array:
            return decision_map(_unseen(scene), SIDE, SIDE, dense=dense).labels

        note = f"{same:.4%} of pixels equal the dense map"
        yield Result(f"decision_map, {name}", CHAIN_PEER, *race(partial(ours, False), theirs, burst=7), 100, note)
        yield Result(f"decision_map, {name}, dense", CHAIN_PEER, *race(partial(ours, True), theirs), 6)


def equilibria() -> Iterator[Result]:
    random = np.random.default_rng(0)
    for size in (3, 5, 7, 10):
        f, g = log_softmax(2 * random.standard_normal((2, 100_000, size, size)), axis=2)
        times = race(partial(equilibrium, f, g), lambda f=f, g=g: solve(np.exp(f), np.exp(g)))
        yield Result(f"equilibrium, 100,000 points, {size}×{size}", "exp and numpy.linalg.solve", *times, 2)


def _fusion(title: str, x: Array, y: Array, views: list[list[int]]) -> Iterator[Result]:
    parts = [make_pipeline(make_column_transformer(("passthrough", v)), LinearDiscriminantAnalysis()) for v in views]
    peer = VotingClassifier([(str(number), part) for number, part in enumerate(parts)], voting="soft")
    for learner, words in ((None, "our discriminant"), (LinearDiscriminantAnalysis(), "scikit-learn's on both sides")):
        ours = FusionClassifier(learner, views=views)
        times = race(lambda ours=ours: ours.fit(x, y).predict(x), lambda: peer.fit(x, y).predict(x))
        yield Result(f"FusionClassifier, {title}, {words}", "soft VotingClassifier", *times, 2)


def saved_outputs() -> Iterator[Result]:
    """Three models of three classes. Both sides learn from every row that they are given, and then predict it."""
    random = np.random.default_rng(0)
    y, shared = random.integers(3, size=1_000_000), random.standard_normal((1_000_000, 3))
    logits = [gain * (1.5 * np.eye(3)[y] + 0.6 * shared + random.standard_normal(shared.shape)) for gain in (1, 2, 6)]
    x, views = np.hstack([softmax(own, axis=1) for own in logits]), [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
    ours = MethodClassifier("learned-product", estimator="given", views=views)
    theirs = make_pipeline(FunctionTransformer(np.log), StandardScaler(), LogisticRegression())
    times = race(lambda: ours.fit(x, y).predict(x), lambda: theirs.fit(x, y).predict(x), 3, 1)
    note = f"accuracy {ours.score(x, y):.2%} against {theirs.score(x, y):.2%}"
    yield Result("learned-product, a million rows of saved outputs", "logistic stacking", *times, 2, note)


def _million() -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    y = random.integers(3, size=1_000_000)
    return random.standard_normal((len(y), 4)) + random.standard_normal((3, 4))[y], y


def estimators() -> Iterator[Result]:
    digits = load_scene("digits")
    data = samples(digits)
    yield from _fusion("mfeat", data.x, data.y[:, 0], [list(view.features) for view in digits.views])
    yield from _fusion("a million rows", *_million(), [[0, 1], [2, 3]])
    matrix = load_scene("matrix")
    for title, rows in (
        ("450 rows", samples(matrix)),
        ("vowels", samples(load_scene("vowels"))),
        ("a million rows", fresh_test(matrix, total=1_000_000)),
    ):
        times = race(
            lambda rows=rows: ComplementaryClassifier().fit(rows.x, rows.y).predict(rows.x),
            partial(chain_peer, rows.x, rows.y, rows.x),
        )
        yield Result(f"ComplementaryClassifier, {title}", CHAIN_PEER, *times, 4)


def write_million(folder: str) -> Path:
    x, y = _million()
    path = Path(folder) / "million.csv"
    pandas.DataFrame(x.round(5), columns=list("abcd")).assign(kind=np.array(["red", "green", "blue"])[y]).to_csv(
        path, index=False
    )
    return path


def tables() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = write_million(folder)
        times = race(partial(load_scene, path), partial(pandas.read_csv, path), 3, 1)
    yield Result("Opening a CSV of a million rows", "pandas.read_csv", *times, 2)
