"""Error curves: one quantity varied over repeated draws or folds."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from ..errors import ClassifuseError
from ..jobs import checkpoint
from ..logspace import Array
from ..methods.recipes import BAYES, titles_of, variants
from ..params import look_up
from ..scene.sampling import fresh_test, with_scene_priors
from ..scene.scene import Recipe, Scene
from ..scene.validation import validated
from ..tables.writing import rows_csv
from .engine import run_all, run_split
from .intervals import LEVEL, split_margin
from .protocol import Protocol, is_skewed, make_split, plan
from .quantities import QUANTITIES

USUAL = ("product", "sum", "concatenation", "complementary", "shared-structure", "combined", "separated")
TEST_SAMPLES = 3_000


@dataclass(frozen=True)
class Curves:
    quantity: str
    values: tuple[float, ...]
    recipes: list[Recipe]
    titles: list[str]
    protocol: Protocol
    balanced: bool
    by_split: Array  # (splits so far, methods, values) errors, averaged over the labels

    @property
    def errors(self) -> Array:
        return np.asarray(self.by_split.mean(axis=0))

    @property
    def bands(self) -> tuple[Array, Array]:
        """The low and high ends (methods, values) of the confidence bands. One split gives none."""
        margins = np.apply_along_axis(split_margin, 0, self.by_split, self.protocol) * (len(self.by_split) > 1)
        return np.maximum(self.errors - margins, 0), np.minimum(self.errors + margins, 1)

    @property
    def measure(self) -> str:
        return "Balanced error (%)" if self.balanced else "Test error (%)"

    def describe(self) -> str:
        done = len(self.by_split)
        how = f"{done} fresh draws" if self.protocol.kind == "draws" else self.protocol.describe()
        if self.protocol.kind == "folds" and done < self.protocol.n_splits:
            how += f", of which {done} of {self.protocol.n_splits} splits are done"
        return f"{how}; seed {self.protocol.seed}." + f" Bands are {LEVEL:.0%} intervals." * (done > 1)

    def as_csv(self) -> bytes:
        low, high = self.bands
        header = [
            "method",
            self.quantity,
            "balanced_error" if self.balanced else "error",
            "low",
            "high",
            "protocol",
        ]
        rows = [
            [
                title,
                value,
                *(round(float(part[method, step]), 6) for part in (self.errors, low, high)),
                self.describe(),
            ]
            for method, title in enumerate(self.titles)
            for step, value in enumerate(self.values)
        ]
        return rows_csv([header, *rows])


def usual_recipes(scene: Scene) -> list[Recipe]:
    return [recipe for recipe in variants(scene, scene.recipe) if recipe.method.name in USUAL]


def _one_split(
    scenes: list[Scene],
    name: str,
    values: Sequence[float],
    recipes: list[Recipe],
    protocol: Protocol,
    index: int,
) -> Array:
    """(2, methods, values): plain and balanced errors."""
    quantity, errors = QUANTITIES[name], np.empty((2, len(recipes), len(values)))
    whole = scenes[0]
    for step, (scene, value) in enumerate(zip(scenes[1:], values)):
        split = make_split(scene, protocol, index, TEST_SAMPLES)
        if quantity.rows and whole.designed:  # few samples may leave a blob empty, but it is still there to test
            scene = quantity.scene(whole, 1000)
            split = replace(split, test=fresh_test(scene, protocol.stream(index) + 1, TEST_SAMPLES))
        elif quantity.rows:
            few = quantity.rows(split.train, value, np.random.RandomState([protocol.seed, index]))
            split = replace(split, train=with_scene_priors(scene, replace(few, tilt=None)))
        for method, outcome in enumerate(run_split([(scene, quantity.recipe(r, value)) for r in recipes], split)):
            if isinstance(outcome, str):
                raise ClassifuseError(f"At {name} = {value:g}: {outcome}")
            errors[:, method, step] = 1 - outcome[0].accuracy.mean(), 1 - outcome[0].balanced_accuracy.mean()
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
    whole = isinstance(varied.param.default, int)
    given = [int(v) if whole and float(v).is_integer() else v for v in (values if len(values) else varied.values)]
    steps = tuple(sorted({v for v in given if varied.param.checked(v) is not None}))
    # True parameters would make the draws pointless, so every method learns from the samples.
    learners = [structs.replace(r, true_parameters=False) for r in recipes or usual_recipes(scene)]
    learners = [varied.recipe(recipe, varied.untitled) for recipe in learners]
    chosen = list(dict.fromkeys([*(r for r in learners if r.method.name != "bayes"), *[BAYES] * scene.designed]))
    protocol = protocol or plan(scene)
    scenes = [scene, *(validated(varied.scene(scene, value)) for value in steps)]
    balanced, results = is_skewed(scene), []
    task = partial(_one_split, scenes, quantity, steps, chosen, protocol)
    checkpoint("Sweeping")
    for errors in run_all(task, range(protocol.n_splits), n_jobs):
        results.append(errors[int(balanced)])
        checkpoint("Sweeping", len(results) / protocol.n_splits)
        yield Curves(quantity, steps, chosen, titles_of(scene, chosen), protocol, balanced, np.array(results))


def sweep(
    scene: Scene,
    quantity: str,
    values: Sequence[float] = (),
    recipes: Sequence[Recipe] = (),
    protocol: Protocol | None = None,
    n_jobs: int | None = None,
) -> Curves:
    """Each method's error as one of `QUANTITIES` varies, with the Bayes error where it is known.

    The splits run through joblib, and the result does not depend on the number of workers.
    """
    return deque(sweep_steps(scene, quantity, values, recipes, protocol, n_jobs), maxlen=1)[0]
