"""The plane of two models' log-odds for one class, on which a product's boundary is a straight line."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from msgspec import structs

from ..base.arrays import Array, as_index
from ..base.blocks import Block
from ..base.errors import ClassifuseError
from ..base.logspace import log, log_proba_of, log_sum, normalise
from ..base.names import listing
from ..models.classifiers.catalogue import is_given
from ..models.classifiers.given import Given
from ..models.fusion.learned import LearnedProduct
from ..models.query import Query
from ..models.specification import View
from ..models.threshold import class_odds
from ..models.training import TrainingSet
from .frame import Frame
from .label import Label
from .recipes import specification_of
from .sampling import training
from .scene import Plane, Points, Scene
from .surface import Surface

SAMPLED_ROWS = 5_000
FARTHEST = 600.0  # log-odds beyond this are drawn at it
OUTSIDER = 1e-4  # what each remaining class gets, against the rival


@dataclass(frozen=True, eq=False)
class _Outputs:
    """One view of saved outputs."""

    view: View
    given: Given
    reach: float = FARTHEST  # a probability of exactly 0 or 1 is drawn this far out
    level: float = 0.0  # the logarithm of the usual total of a row, which for counts and logits is not 1

    def log_scores(self, x: Array) -> Array:
        """(classes, n) for rows (n, d). NaN where the view has a gap, or gives no class a chance."""
        scores = self.given.log_scores(x[:, list(self.view.features)].T)
        scores[:, ~(scores.max(axis=0) > -np.inf)] = np.nan
        return scores

    def odds(self, x: Array, position: int) -> Array:
        return np.asarray(class_odds(self.log_scores(x), position).clip(-self.reach, self.reach))

    def measured(self, x: Array, position: int) -> _Outputs:
        scores = self.log_scores(x)
        sizes, totals = np.abs(class_odds(scores, position)), log_sum(scores)
        reach = min(FARTHEST, 1 + sizes[np.isfinite(sizes)].max(initial=2))
        known = len(self.view.features) > 1 and np.isfinite(totals).any()
        return replace(self, reach=float(reach), level=float(np.nanmedian(totals)) if known else 0.0)


@dataclass(frozen=True, eq=False)
class OddsFrame(Frame):
    """At a place, the two models give the class those odds, and the rest to its nearest rival.

    Every other model and feature has what the rows around that place lead one to expect.
    """

    outputs: list[_Outputs]  # the two on the axes come first
    position: int  # of the class in question
    rival: int
    rest: Array  # (classes,) logarithms of how the remaining probability is shared
    expected: Surface  # of the features and then each model's log-odds

    @property
    def flat(self) -> bool:
        return False

    @cached_property
    def key(self) -> Hashable:
        return tuple((outputs.view.features, outputs.given) for outputs in self.outputs[:2]), self.position

    def project(self, x: Array, folds: Array | None = None) -> Array:
        rows = x.reshape(-1, x.shape[-1])
        places = np.column_stack([outputs.odds(rows, self.position) for outputs in self.outputs[:2]])
        return places.reshape(*x.shape[:-1], 2)

    def query(self, places: Array) -> Query:
        values, size = self.expected.query(places).rows().T, len(self.centre)
        values[size : size + 2] = places
        odds = values[size:].clip(-FARTHEST, FARTHEST)
        owns, others = log_proba_of(np.stack([odds, -odds]))
        for outputs, own, other in zip(self.outputs, owns, others):
            log_proba = (self.rest + outputs.level)[:, None] + other
            log_proba[self.position] = own + outputs.level
            features = outputs.view.features
            values[as_index(features)] = outputs.given.values(log_proba, len(features))
        return Query(values[:size])

    def note(self, classes: Sequence[str]) -> str:
        """What the axes leave out."""
        lines = []
        if len(classes) > 2:
            lines.append(f"{classes[self.position]} against its nearest rival, {classes[self.rival]}")
        if others := [outputs.view.name for outputs in self.outputs[2:]]:
            lines.append(f"Not on the axes: {listing(others, 3)}")
        return ". ".join(lines)

    def shift(self, step: Array, fold: int = 0) -> Array:
        raise ClassifuseError("Nothing can be moved or placed among log-odds. Choose another plane first.")


def output_views(scene: Scene) -> list[View]:
    """The views of saved outputs that can be plotted, with their columns in the classes' order."""
    if scene.points is None or scene.blobs or len(scene.labels) > 1 or scene.sizes[0] < 2:
        return []
    specification, widths = specification_of(scene, scene.recipe), {scene.sizes[0], 1 if scene.sizes[0] == 2 else 0}
    views = [structs.replace(view, classifier=specification.classifier_of(view)) for view in specification.views]
    return [view for view in views if is_given(view.classifier) and len(view.features) in widths]


def _sampled(x: Block) -> Array:
    return x.array[:: len(x.array) // SAMPLED_ROWS + 1]


def _outputs(view: View, x: Array) -> _Outputs:
    assert view.classifier
    return _Outputs(view, Given(**view.classifier.params).resolved(x[:, list(view.features)]))


@cached(LRUCache(4), key=lambda points, *others: (points.x.serial, points.classes.serial, *others), lock=Lock())
def _odds_frame(points: Points, views: tuple[View, ...], position: int, label: Label) -> OddsFrame:
    rows, classes = _sampled(points.x), label.names
    outputs = [_outputs(view, rows).measured(rows, position) for view in views]
    odds = np.column_stack([own.odds(rows, position) for own in outputs])

    shares = np.nan_to_num(np.hstack([np.exp(normalise(own.log_scores(rows))) for own in outputs[:2]]))
    confusion = shares @ shares[position]
    confusion[position] = -1
    rival = int(confusion.argmax())
    rest = np.full(len(classes), OUTSIDER)
    rest[position], rest[rival] = 0, 1

    drawn = ~np.isnan(odds[:, :2]).any(axis=1)
    if not drawn.any():
        drawn, odds = ~drawn, np.nan_to_num(odds)  # the two models share no row
    in_question = _sampled(points.classes)[:, 0] == label.ids[position]
    expected = Surface.fitted(odds[drawn, :2], np.hstack([rows, odds])[drawn], in_question[drawn])
    size = rows.shape[1]
    across, up = (f"{view.name}: log-odds of {classes[position]}" for view in views[:2])
    none, middle = np.zeros((2, size)), points.x.column_means
    return OddsFrame(
        none, none, middle, middle, (across, up), None, outputs, position, rival, log(rest / rest.sum()), expected
    )


def odds_frame(scene: Scene) -> OddsFrame | None:
    """None unless the scene asks for this plane, and still has both views of saved outputs."""
    if scene.plane.odds is None or scene.points is None:
        return None
    views = {view.id: view for view in output_views(scene)}
    if len(views.keys() & set(scene.plane.odds)) < 2:
        return None
    ordered = (*(views.pop(view_id) for view_id in scene.plane.odds), *views.values())
    return _odds_frame(scene.points, ordered, scene.position_of(scene.in_question), scene.labels[0])


def with_odds_plane(scene: Scene) -> Scene:
    """Show the two models that count most in the learned product, for the rows that both of them have.

    One that only votes comes last, as it would line the rows up along the edges.
    """
    views = output_views(scene)
    if len(views) < 2 or scene.points is None:
        raise ClassifuseError("A plane of log-odds needs two views of saved outputs.")
    sample = TrainingSet(training(scene).sample(SAMPLED_ROWS))
    shares = LearnedProduct(sample.imputed, specification_of(scene, scene.recipe), views).whole.shares

    graded, present = np.empty(len(views)), np.empty((len(views), len(sample.data)), np.float32)
    for number, view in enumerate(views):
        scores = _outputs(view, sample.data.x).log_scores(sample.data.x)
        graded[number], present[number] = len(np.unique(scores[np.isfinite(scores)])) > 2, ~np.isnan(scores[0])
    drawn = present @ present.T / len(sample.data)
    # A pair must have rows in common. Then graded outputs come before votes, and last the larger share of the product.
    merits = np.where(drawn > 0, 1 + graded + graded[:, None] + drawn * (shares + shares[:, None]), 0)
    np.fill_diagonal(merits, -1)
    pair = divmod(int(merits.argmax()), len(views))
    across, up = (views[number] for number in sorted(pair, key=lambda number: -shares[number]))
    return structs.replace(scene, plane=Plane(scene.plane.axes[:1], odds=(across.id, up.id), surface=True))
