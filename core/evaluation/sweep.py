"""Error curves: one quantity varied over repeated draws or folds."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.names import look_up
from ..scene.recipe import Recipe
from ..scene.recipes import BAYES, titles_of, variants
from ..scene.sampling import fresh_test
from ..scene.scene import Scene
from ..scene.slide import ErrorCurve, SweepResult
from ..scene.validation import validated
from ..tables.writing import rows_csv
from .engine import run_all, score_split
from .intervals import LEVEL, split_margin
from .metric import Metric, choose_metric
from .protocol import Protocol, make_split, plan
from .quantities import QUANTITIES

USUAL = ("product", "sum", "concatenation", "complementary", "shared-structure", "combined", "separated")
AMPLE_SAMPLES = 1000  # few samples may leave a blob empty, but it is still there to test
SWEEP_TEST_SAMPLES = 3_000


@dataclass(frozen=True)
class Curves:
    quantity: str
    values: tuple[float, ...]
    recipes: list[Recipe]
    titles: list[str]
    protocol: Protocol
    metric: Metric
    by_split: Array  # (splits so far, methods, values) errors, averaged over the labels

    @property
    def errors(self) -> Array:
        return np.asarray(self.by_split.mean(axis=0))

    @property
    def bands(self) -> tuple[Array, Array]:
        """The low and high ends (methods, values) of the confidence bands. One split gives none."""
        if len(self.by_split) == 1:
            return self.errors, self.errors
        margins = np.apply_along_axis(split_margin, 0, self.by_split, self.protocol)
        return np.maximum(self.errors - margins, 0), np.minimum(self.errors + margins, 1)

    @property
    def measure(self) -> str:
        if self.metric.name == "accuracy":
            return "Test error (%)"
        return self.metric.title.replace("accuracy", "error (%)").capitalize()

    def describe(self) -> str:
        done = len(self.by_split)
        how = f"{done} fresh draws" if self.protocol.kind == "draws" else self.protocol.describe()
        if self.protocol.kind == "folds" and done < self.protocol.n_splits:
            how += f", of which {done} of {self.protocol.n_splits} splits are done"
        how += f"; seed {self.protocol.seed}."
        return f"{how} Bands are {LEVEL:.0%} intervals." if done > 1 else how

    def result(self) -> SweepResult:
        curves = []
        for title, recipe, *rows in zip(self.titles, self.recipes, self.errors, *self.bands):
            errors, low, high = (tuple(row.round(6).tolist()) for row in rows)
            curves.append(ErrorCurve(title, errors, low, high, optimum=recipe == BAYES))
        varied, columns = QUANTITIES[self.quantity], (self.quantity, self.metric.name.replace("accuracy", "error"))
        return SweepResult(
            self.describe(), varied.param.title, self.measure, columns, self.values, tuple(curves), varied.logarithmic
        )

    def as_csv(self) -> bytes:
        return sweep_csv(self.result())


def sweep_csv(result: SweepResult) -> bytes:
    rows = [
        [curve.title, *numbers, result.protocol]
        for curve in result.curves
        for numbers in zip(result.values, curve.errors, curve.low, curve.high)
    ]
    return rows_csv([["method", *result.columns, "low", "high", "protocol"], *rows])


def usual_recipes(scene: Scene) -> list[Recipe]:
    return [recipe for recipe in variants(scene, scene.recipe) if recipe.method.name in USUAL]


def _one_split(
    scenes: list[Scene],
    name: str,
    values: Sequence[float],
    recipes: list[Recipe],
    protocol: Protocol,
    metric: Metric,
    index: int,
) -> Array:
    """(methods, values) errors."""
    quantity, errors = QUANTITIES[name], np.empty((len(recipes), len(values)))
    whole = scenes[0]
    for step, (scene, value) in enumerate(zip(scenes[1:], values)):
        split = make_split(scene, protocol, index, SWEEP_TEST_SAMPLES)
        if quantity.rows and quantity.scene and whole.designed:
            scene = quantity.scene(whole, AMPLE_SAMPLES)
            test = fresh_test(scene, protocol.stream(index) + 1, SWEEP_TEST_SAMPLES)
            split = replace(split, test=test, test_cache=split.test_cache.within(scene.data_key))
        elif quantity.rows:
            rows = quantity.rows(split.training.data, value, np.random.RandomState([protocol.seed, index]))
            few = split.training.subset((name, value, protocol.seed, index), rows)
            split = replace(split, training=few, test_cache=few.cache.within("test"))
        entries = [(scene, quantity.recipe(recipe, value)) for recipe in recipes]
        for method, found in enumerate(score_split(entries, split)):
            if isinstance(found, str):
                raise ClassifuseError(f"At {name} = {value:g}: {found}")
            errors[method, step] = 1 - metric.of(found.tally)
    return errors


def sweep_steps(
    scene: Scene,
    quantity: str,
    values: Sequence[float] = (),
    recipes: Sequence[Recipe] = (),
    protocol: Protocol | None = None,
    n_jobs: int | None = None,
) -> Iterator[Curves]:
    """The curves so far, after each split. See `sweep`."""
    varied = look_up(QUANTITIES, quantity, "quantity")
    if not varied.applies(scene):
        raise ClassifuseError(f"Varying “{quantity}” needs {varied.needs}.")
    given = list(map(varied.param.typed, values if len(values) else varied.values))
    for value in given:
        varied.param.checked(value)
    steps = tuple(sorted(set(given)))
    # True parameters would make the draws pointless, so every method learns from the samples.
    learners = [structs.replace(r, true_parameters=False) for r in recipes or usual_recipes(scene)]
    learners = [varied.recipe(recipe, varied.untitled) for recipe in learners]
    chosen = list(dict.fromkeys(recipe for recipe in learners if recipe.method.name != "bayes"))
    if scene.designed:
        chosen.append(BAYES)
    protocol = protocol or plan(scene)
    metric, scene = choose_metric(scene)
    scenes = [scene, *(validated(varied.scene(scene, value)) if varied.scene else scene for value in steps)]
    results = []
    task = partial(_one_split, scenes, quantity, steps, chosen, protocol, metric)
    checkpoint("Sweeping")
    for errors in run_all(task, range(protocol.n_splits), n_jobs):
        results.append(errors)
        checkpoint("Sweeping", len(results) / protocol.n_splits)
        yield Curves(quantity, steps, chosen, titles_of(scene, chosen), protocol, metric, np.array(results))


def sweep(
    scene: Scene,
    quantity: str,
    values: Sequence[float] = (),
    recipes: Sequence[Recipe] = (),
    protocol: Protocol | None = None,
    n_jobs: int | None = None,
) -> Curves:
    """Each method's error as one quantity varies, with the Bayes error where it is known.

    Parameters
    ----------
    scene : Scene
        As from `load_scene`.
    quantity : str
        "samples", "spread", "correlation", "dimensions", "noise", "overconfidence", "rounds", "beta" or "L".
    values : sequence of float, optional
        By default, a range that suits the quantity.
    recipes : sequence of Recipe, optional
        By default, the usual rivals.
    protocol : Protocol, optional
        The splits, from `plan`.
    n_jobs : int, optional
        joblib's workers. The result does not depend on them.

    Returns
    -------
    Curves
        With `titles`, `values`, `errors` of shape (n_methods, n_values), and their `bands`.
    """
    return deque(sweep_steps(scene, quantity, values, recipes, protocol, n_jobs), maxlen=1)[0]
