"""How the views' own mistakes overlap, which bounds what any way of choosing among them can do."""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from ..models.registry import method_choice
from ..scene.recipe import Recipe
from ..scene.scene import Scene
from .engine import score_split
from .protocol import Protocol, make_split

MOST_VALUES = 20_000_000  # views × rows; past this the later folds are left out


@dataclass(frozen=True)
class ErrorPair:
    views: tuple[str, str]
    together: float  # the share of the rows on which both speak that both get wrong
    by_chance: float  # what that would be if their mistakes were independent


@dataclass(frozen=True)
class Agreement:
    oracle: float  # the share of the rows that at least one view gets right
    pairs: list[ErrorPair]  # those that err together most come first; with many views, the two ends of the list


def view_agreement(scene: Scene, recipe: Recipe, protocol: Protocol, most_pairs: int = 200) -> Agreement | None:
    """On one round of the protocol, with the recipe's classifier. A view that abstains is neither right nor wrong."""
    views = [view for view in scene.views if view.weight]
    alone = [structs.replace(recipe, method=method_choice("single-view", view=view.id)) for view in views]
    hits, speaking = [], []
    for index in range(min(protocol.folds, 1 + MOST_VALUES // (len(views) * protocol.n_test))):
        split = make_split(scene, protocol, index)
        scores = score_split([(scene, single) for single in alone], split)
        if any(isinstance(found, str) for found in scores):
            return None
        hits.append([found.merits[0] for found in scores if not isinstance(found, str)])
        speaking.append([~np.isnan(split.test.x[:, list(view.features)]).all(axis=1) for view in views])
    speaks = np.hstack(speaking)
    right = np.hstack(hits) & speaks
    wrong, present = (speaks & ~right).astype(np.float32), speaks.astype(np.float32)

    n_both = present @ present.T
    together, errors = (np.asarray(wrong @ other.T, float) / np.maximum(n_both, 1) for other in (wrong, present))
    first, second = np.nonzero(np.triu(n_both, 1))
    order = np.argsort(-together[first, second], kind="stable")
    if len(order) > most_pairs:
        order = np.concatenate([order[: most_pairs // 2], order[-most_pairs // 2 :]])
    pairs = [
        ErrorPair((views[a].name, views[b].name), float(together[a, b]), float(errors[a, b] * errors[b, a]))
        for a, b in zip(first[order], second[order])
    ]
    return Agreement(float(right.any(axis=0).mean()), pairs)
