"""How far the views are from independent within a class, which is the product rule's condition."""

from dataclasses import dataclass

import numpy as np

from ..models.imputation import impute
from ..scene.sampling import training
from ..scene.scene import Scene

MOST_FEATURES = 1_000  # past this, each view is represented by an even selection of its own


@dataclass(frozen=True)
class Correlation:
    """Mean absolute correlations within a class, between features of different views."""

    mean: float
    by_chance: float  # what independent views would show with this many samples
    strongest: float
    between: tuple[str, str]  # the two views with the strongest


def view_correlation(scene: Scene) -> Correlation | None:
    data, step = impute(training(scene))[0], -(-len(scene.features) // MOST_FEATURES)
    chosen = {feature for view in scene.views for feature in view.features[::step]}
    slots = {feature: slot for slot, feature in enumerate(sorted(chosen))}
    data, size = data if len(slots) == len(scene.features) else data.features(list(slots)), len(slots)
    total, weight, chance, rows = np.zeros((size, size)), np.zeros((size, size)), 0.0, 0.0
    for _, count, _, residuals in data.centred_cells():
        if count > 2:
            lengths = np.linalg.norm(residuals, axis=1)
            unit = residuals / np.where(lengths > 0, lengths, np.inf)[:, None]
            total += count * np.abs(unit @ unit.T)
            weight += count * np.outer(lengths > 0, lengths > 0)
            chance, rows = chance + count * np.sqrt(2 / (np.pi * (count - 1.5))), rows + count
    member = np.zeros((len(scene.views), size))
    for row, view in zip(member, scene.views):
        row[[slots[feature] for feature in view.features[::step]]] = view.weight > 0
    sums, weights = (np.triu(member @ table @ member.T, 1) for table in (total, weight))
    if not weights.any():
        return None
    means = sums / np.where(weights > 0, weights, np.inf)
    first, second = np.unravel_index(means.argmax(), means.shape)
    names = (scene.views[first].name, scene.views[second].name)
    return Correlation(float(sums.sum() / weights.sum()), float(chance / rows), float(means.max()), names)
