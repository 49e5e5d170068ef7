"""Which hypotheses of Cicconet's three Facts a scene meets."""

from dataclasses import dataclass

import numpy as np

from ..scene.recipes import classifiers_of, uses_truth
from ..scene.sampling import truth
from ..scene.scene import Scene

STATEMENTS = {
    1: "Fact 1: the product rule is the Bayes rule",
    2: "Fact 2: the product rule is weighted distance",
    3: "Fact 3: the product rule is concatenation",
}
CLOSE = 1e-6


@dataclass(frozen=True)
class Hypothesis:
    text: str
    holds: bool


def hypotheses(scene: Scene) -> list[Hypothesis]:
    """For the scene's Fact. When all hold, its two sides decide alike everywhere."""
    if not scene.fact or len(scene.labels) != 1 or not scene.designed:
        return []
    recipe, data = scene.recipe, truth(scene).with_priors(scene.priors)
    assert data.covariances is not None
    kinds = {choice.name for choice in classifiers_of(scene, recipe)}
    reports, prior = recipe.method.params.get("reports"), bool(recipe.method.params.get("prior"))
    priors = data.priors()[data.priors() > 0]
    equal = np.ptp(priors) < CLOSE
    columns = sorted(column for view in scene.views for column in view.features)
    plain = all(view.weight == 1 and not view.distorted for view in scene.views)
    split = columns == list(range(len(scene.features))) and plain
    owner = np.zeros(len(scene.features), int)
    for number, view in enumerate(scene.views):
        owner[list(view.features)] = number
    spreads = np.sqrt(data.covariances.diagonal(axis1=1, axis2=2))
    correlations = data.covariances / spreads[:, :, None] / spreads[:, None, :]
    single = len(data.cells[0]) == len(data)
    uncorrelated = single and (np.abs(correlations[:, owner[:, None] != owner]) < CLOSE).all()

    found: list[tuple[str, object]] = [("The method is the product rule", recipe.method.name == "product")]
    if scene.fact == 2:
        found += [
            ("The views report kernels", reports == "kernel"),
            ("The classifiers are isotropic", kinds == {"isotropic"}),
            ("No prior tips the scale", equal or not prior),
        ]
    else:
        exact = uses_truth(scene, recipe) and reports != "kernel" and kinds | {recipe.classifier.name} == {"qda"}
        counted = (equal or prior) and (scene.fact == 3 or np.allclose(data.priors(), data.frequencies()))
        found += [
            ("Each view uses its true Gaussian", exact and split),
            (
                f"The views are {'independent' if scene.fact == 1 else 'uncorrelated'} in each class",
                uncorrelated,
            ),
            ("The priors are counted once" if prior else "The priors are equal", counted),
        ]
    return [Hypothesis(text, bool(holds)) for text, holds in found]
