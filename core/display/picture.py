"""Everything in a panel that needs the fitted method. pyqtgraph and matplotlib only draw it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array, fair_sample
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.logspace import softmax
from ..fitting.models import fitted
from ..models.fit import FittedModel
from ..models.model import Decision, Expert, Model
from ..models.query import Query
from ..models.registry import method_choice
from ..models.specification import View
from ..regions.distances import distance_rings
from ..regions.edges import Crossings, Tracer, find_crossings, interpolated_lines
from ..regions.grid import ROUGH_SPACING, SHADE_STEP, DecisionField, DecisionMap, Viewport, classify, live_step
from ..regions.maps import CHECK_SECONDS, field_of, seeds_of, thorough_step
from ..scene.extent import within
from ..scene.frame import Frame
from ..scene.markers import Markers
from ..scene.odds import OddsFrame
from ..scene.plane import frames
from ..scene.recipe import Recipe
from ..scene.recipes import BAYES, cost_of, title_of
from ..scene.sampling import fresh_test, held_out_mask, samples
from ..scene.scene import Scene
from .caveats import has_caveat
from .panels import Panel, shows_rival

Quality = Literal["live", "thorough"]
BoundaryKind = Literal["bayes", "expert", "hinted", "distance"]

Fitter = Callable[[Scene, Recipe], FittedModel]
# The lattice on which dashed and thin lines are traced: the pixels between its points, and the most along a side.
OVERLAY_LATTICE = {"live": (14, 56), "thorough": (1, 400)}
QUICK = 500  # nanoseconds a point; slower methods place their boundaries less finely during a drag
HEAT_STEP = {"live": 2 * SHADE_STEP, "thorough": SHADE_STEP}  # pixels between the points of the inconsistency's tint
STRIP_POINTS = 160
TEST_DOTS = 1_500
FAINT_HEAT = 0.02  # the tint is scaled to the largest inconsistency in view, but to no less than this
MOST_EXPERTS = 12


@dataclass(frozen=True, eq=False)
class Boundary:
    kind: BoundaryKind
    places: Array  # (n, 2) plot coordinates, with NaN between pieces
    index: int = 0  # the expert's, or the position of its hint's class or of the class that is ringed


@dataclass(eq=False)
class Picture:
    viewport: Viewport
    problem: str = ""  # why there are no regions
    spacing: int = 1  # the next four, and the hatches, are on the lattice `viewport.corners(spacing)`
    labels: Array | None = None  # (height, width)
    crossings: Crossings | None = None
    fade: Array | None = None  # how much of the fill is hidden, 0 to 1, at every `fade_step`th point
    fade_step: int = 1
    heat: bool = False  # the fade is the inconsistency, and not the paper's colour
    hatches: dict[str, Array] = field(default_factory=dict)  # masks, by overlay
    boundaries: list[Boundary] = field(default_factory=list)
    rings: dict[str, Array] = field(default_factory=dict)  # rows of the markers, by overlay
    dots: tuple[Array, Array] | None = None  # test samples' places and classes
    strips: dict[int, tuple[str, Array]] = field(default_factory=dict)  # by axis: a view and its (classes, n) beliefs
    notes: list[str] = field(default_factory=list)
    agreement: float | None = None  # the share of the markers whose own prediction is the region behind them
    outside: int = 0  # how many of the points' markers are out of view
    model: FittedModel | None = None  # held, so that the cache finds it while it is shown, however large


def strip_views(scene: Scene, frame: Frame) -> dict[int, View]:
    """By axis, the view that sees that feature alone, when strips are shown."""
    if not scene.layers.strips or scene.comparing or len(scene.labels) > 1 or not frame.axes:
        return {}
    owners = {view.features: view for view in reversed(scene.views)}
    return {axis: owners[feature,] for axis, feature in enumerate(frame.axes) if (feature,) in owners}


def reject_text(reject: float) -> str:
    return f"{reject:.2f}" if reject < 0.985 else f"1 − {1 - reject:.1g}" if reject < 1 else "1"


def strip_title(view: str) -> str:
    return f"View {view} believes"


def compute_pictures(
    scene: Scene,
    panels: Sequence[Panel],
    viewports: Sequence[Viewport],
    markers: Markers,
    quality: Quality,
    fit: Fitter = fitted,
    spacing: int = 1,
) -> list[Picture]:
    """A picture for each panel. `viewports` has one for each plane. Panels of one method share its map.

    With a `spacing` of 4, 8 or 16, the boundaries are found only where they cross the edges of cells of that size.
    """
    pictures = [Picture(viewports[panel.plane], spacing=spacing) for panel in panels]
    batches: dict[tuple[Recipe, int], list[tuple[Panel, Picture]]] = defaultdict(list)
    for panel, picture in zip(panels, pictures):
        if panel.recipe:
            batches[panel.recipe, panel.plane].append((panel, picture))
    planes = [_PlanePictures(scene, *plane, markers, quality, fit, spacing) for plane in zip(frames(scene), viewports)]
    for (recipe, plane), batch in batches.items():
        checkpoint()
        try:
            planes[plane].fill(recipe, batch)
        except ClassifuseError as error:
            for _, picture in batch:
                picture.labels, picture.problem = None, str(error)
    return pictures


class _PlanePictures:
    """Works out the pictures on one plane, keeping what several methods share."""

    def __init__(
        self,
        scene: Scene,
        frame: Frame,
        viewport: Viewport,
        markers: Markers,
        quality: Quality,
        fit: Fitter,
        spacing: int,
    ) -> None:
        self.scene, self.frame, self.viewport, self.markers = scene, frame, viewport, markers
        self.quality, self.fit = quality, fit
        self.spacing, self.lattice = spacing, viewport.corners(spacing)
        self.heat_step = max(1, HEAT_STEP[quality] // spacing)
        gap, most_points = OVERLAY_LATTICE[quality]
        self.coarse = viewport.lattice(min(1 / gap, most_points / max(viewport.width, viewport.height)))
        self.fields: dict[Recipe, DecisionField] = {}
        self.cost = cache(partial(cost_of, scene))
        self.maps: dict[Recipe, DecisionMap] = {}

    @property
    def thorough(self) -> bool:
        return self.quality == "thorough"

    @cached_property
    def bayes(self) -> list[Boundary]:
        """For each label."""
        source = field_of(replace(self.scene, reject=0.0), fitted(self.scene, BAYES), self.frame, self.coarse)
        return [Boundary("bayes", line) for line in self._trace(source)]

    @cached_property
    def seeds(self) -> Array:
        return seeds_of(self.scene, self.frame, self.lattice)

    def halvings(self, recipe: Recipe) -> int:
        """How often the step between two points is halved, to find where a boundary crosses it."""
        if self.spacing >= ROUGH_SPACING:
            return 2
        if self.thorough or self.spacing > 1:
            return 4
        return 2 if self.cost(recipe) < QUICK else 1

    def row(self, label: int) -> int:
        """A label's position in the maps. On its own plane, the other labels are left out."""
        return label if self.frame.label is None else 0

    def field(self, recipe: Recipe) -> DecisionField:
        if recipe not in self.fields:
            scene, frame, model = self.scene, self.frame, self.fit(self.scene, recipe)
            self.fields[recipe] = field_of(scene, model, frame, self.lattice, frame.label, scene.layers.shading)
        return self.fields[recipe]

    def map(self, recipe: Recipe) -> DecisionMap:
        if recipe not in self.maps:
            scene, viewport = self.scene, self.viewport
            step = thorough_step(scene, recipe, viewport) if self.thorough else live_step(viewport, self.spacing)
            self.maps[recipe] = classify(self.field(recipe), step, self.seeds, self.spacing)
        return self.maps[recipe]

    def fill(self, recipe: Recipe, batch: list[tuple[Panel, Picture]]) -> None:
        scene, layers = self.scene, self.scene.layers
        model, found, source = self.fit(scene, recipe), self.map(recipe), self.field(recipe)
        seconds = CHECK_SECONDS * (1 if self.thorough else 0.1)
        rows = list({self.row(panel.label) for panel, _ in batch})
        thresholded = scene.reject or recipe.operating_point  # then the scores alone do not say where a class ends
        halvings, by_leads = self.halvings(recipe), self.spacing > 1 and not thresholded
        crossings = find_crossings(source, found.labels, rows, halvings, self.cost(recipe), seconds, by_leads)
        heat = self._inconsistency(model.model, source) if layers.inconsistency else None
        for panel, picture in batch:
            label, row = panel.label, self.row(panel.label)
            picture.labels, picture.crossings, picture.model = found.labels[row], crossings[row], model
            if heat is not None:
                picture.fade = 0.75 * heat / max(heat.max(), FAINT_HEAT)
                picture.fade_step, picture.heat = self.heat_step, True
                picture.notes.append(f"Tint: the experts' inconsistency, up to {heat.max():.3f} here")
            elif layers.shading:
                chance = 1 / max(scene.sizes[label], 2)
                doubt = (1 - found.shade[row]) * (0.85 / (1 - chance))
                picture.fade, picture.fade_step = np.clip(doubt, 0, 0.85, out=doubt), found.shade_step
            if layers.ties and found.codes[row, ::2].max() > scene.sizes[label]:  # an area has two rows at least
                ties = found.tied[row]
                if (ties[1:, 1:] & ties[:-1, :-1] & ties[1:, :-1]).any():  # an area, and not a boundary's own pixels
                    picture.hatches["ties"] = ties
            if scene.reject:
                picture.notes.append(f"Blank where no class reaches {reject_text(scene.reject)}")
            if scene.rival and scene.rival != recipe:
                self._disagreement(scene.rival, label, picture)
            if layers.bayes and scene.designed and recipe.method.name != "bayes":
                picture.boundaries.append(self.bayes[label])
            if layers.distances and len(scene.labels) == 1:
                self._distances(recipe, picture)
            if layers.test:
                self._test_dots(label, picture)
            self._strips(recipe, picture)
        if layers.experts:
            self._experts(
                model.model, source, [(panel.label, picture) for panel, picture in batch if panel.with_samples]
            )
        self._judge_markers(recipe, source, [(panel.label, picture) for panel, picture in batch])

    def _inconsistency(self, model: Model, source: DecisionField) -> Array | None:
        sizes, step = (self.lattice.width, self.lattice.height), self.heat_step
        across, up = np.meshgrid(*(np.arange(0, size + step - 1, step) for size in sizes))
        if model.inconsistency(source.query(across[0, :1], up[0, :1])) is None:
            return None

        def work(part: slice) -> Array:
            return np.asarray(model.inconsistency(source.query(across.ravel()[part], up.ravel()[part])))

        return np.concatenate(source.in_chunks(work, across.size, source.chunk)).reshape(across.shape)

    def _disagreement(self, rival: Recipe, label: int, picture: Picture) -> None:
        try:
            differs = self.map(rival).labels[self.row(label)] != picture.labels
        except ClassifuseError as error:
            picture.notes.append(f"{title_of(self.scene, rival)} cannot be compared: {error}")
            return
        share = np.count_nonzero(differs) / differs.size
        amount = f"{share:.1%}" if share >= 0.0005 else "under 0.1%"
        if self.scene.comparing:
            picture.notes.append(f"{amount} differs from the rival" if share else "Same as the rival")
        elif shows_rival(self.scene):
            picture.notes.append(f"Differs on {amount} of the area" if share else "The same as its neighbour")
        else:
            title = f"“{title_of(self.scene, rival)}”"
            picture.notes.append(f"Disagrees with {title} on {amount} of the area" if share else f"Agrees with {title}")
        if share:
            picture.hatches["rival"] = differs

    def _distances(self, recipe: Recipe, picture: Picture) -> None:
        try:
            rings = distance_rings(self.scene, recipe, self.frame, self.coarse)
        except ClassifuseError as error:
            picture.notes.append(f"No distances: {error}")
            return
        picture.boundaries += [Boundary("distance", line, position) for position, line in rings.items()]

    def _trace(self, source: DecisionField) -> list[Array]:
        if self.thorough:
            labels = classify(source, 4).labels
            crossings = find_crossings(source, labels, list(range(len(labels))), 4).values()
            lines = [Tracer(*pair).lines() for pair in zip(labels, crossings)]
        else:
            lines = interpolated_lines(source.log_scores())
        return list(map(self.coarse.to_places, lines))

    def _experts(self, model: Model, combined: DecisionField, batch: list[tuple[int, Picture]]) -> None:
        """Every label's are traced together, since a tracing has a high fixed cost."""
        shown: list[tuple[Expert, Picture, BoundaryKind, int]] = []
        for label, picture in batch:
            experts, hints = model.experts(label), model.hint_classes(label)
            for index, expert in enumerate(experts[:MOST_EXPERTS]):
                shown.append((expert, picture, "hinted", hints[index]) if hints else (expert, picture, "expert", index))
            if len(experts) > MOST_EXPERTS:
                picture.notes.append(f"Showing {MOST_EXPERTS} of {len(experts)} experts")

        def decide(query: Query) -> list[Decision]:
            return [Decision.of(expert(query)) for expert, *_ in shown]

        if shown:
            most_classes = max(self.scene.sizes)
            source = DecisionField(decide, self.frame, self.coarse, combined.chunk, combined.thread_safe, most_classes)
            for (_, picture, kind, index), line in zip(shown, self._trace(source)):
                picture.boundaries.append(Boundary(kind, line, index))

    def _test_dots(self, label: int, picture: Picture) -> None:
        if self.scene.designed:
            test = fresh_test(self.scene, total=TEST_DOTS)
        elif (mask := held_out_mask(self.scene)) is not None:
            rows = np.flatnonzero(mask)
            test = samples(self.scene).take(rows[fair_sample(len(rows), TEST_DOTS)])
        else:
            picture.notes.append("No separate test samples: cross-validation tests every row in turn")
            return
        test = test.take(self.frame.shows(test.y))
        picture.dots = self.frame.project(test.x), test.y[:, label]

    def _strips(self, recipe: Recipe, picture: Picture) -> None:
        """The experts of a product of just those views, which is often the model that has been fitted already."""
        if not (views := strip_views(self.scene, self.frame)):
            return
        scene = replace(self.scene, views=tuple(replace(view, weight=1.0) for view in views.values()))
        product = self.fit(scene, Recipe(method_choice("product"), recipe.classifier, recipe.true_parameters))
        first, last = self.lattice.to_pixels(np.reshape(self.viewport.extent, (2, 2)).T)
        diagonal = self.field(recipe).query(*np.linspace(first, last, STRIP_POINTS).T)
        for (axis, view), expert in zip(views.items(), product.model.experts(0)):
            picture.strips[axis] = view.name, softmax(expert(diagonal))

    def _labels_behind(self, recipe: Recipe, source: DecisionField, places: Array) -> Array:
        """(labels, n). During a drag, a place among four points of the map that agree needs no evaluation."""
        pixels, labels = self.lattice.to_pixels(places), self.map(recipe).labels
        last = [self.lattice.width - 1, self.lattice.height - 1]
        (left, below), (right, above) = (rounded(pixels).clip(0, last).astype(int).T for rounded in (np.floor, np.ceil))
        behind = labels[:, below, left]
        around = labels[:, [below, above, above], [right, left, right]]
        exact = (around != behind[:, None]).any(axis=(0, 1)) | ~within(places, self.viewport.extent) | self.thorough
        if exact.any():
            behind[:, exact] = source.labels_at(*pixels[exact].T)
        return np.asarray(behind)

    def _judge_markers(self, recipe: Recipe, source: DecisionField, batch: list[tuple[int, Picture]]) -> None:
        """Samples are judged on all their features, so with more than two they can differ from the region behind."""
        scene, markers, layers = self.scene, self.markers, self.scene.layers
        if not layers.samples or not (layers.errors or has_caveat(scene)):
            return
        places = markers.places(self.frame)
        drawn = np.flatnonzero(~np.isnan(places).any(axis=1) & self.frame.shows(markers.y))
        places, hidden_features = places[drawn], len(scene.features) > 2
        outside = np.count_nonzero(~within(places, self.viewport.extent) & (markers.rows[drawn] >= 0))
        for _, picture in batch:
            picture.outside = int(outside) if has_caveat(scene) else 0
        if not len(drawn) or not (layers.errors or hidden_features):
            return
        own = markers.labels_by(self.fit(scene, recipe))[drawn]
        behind = self._labels_behind(recipe, source, places) if hidden_features else None
        for label, picture in batch:
            if layers.errors:
                picture.rings["errors"] = drawn[own[:, label] != markers.y[drawn, label]]
            if behind is None:
                continue
            region = behind[self.row(label)]
            differs, answered = own[:, label] != region, region < scene.sizes[label]
            if isinstance(self.frame, OddsFrame):  # it tells only the class in question from the rest
                differs = (own[:, label] == self.frame.position) != (region == self.frame.position)
            picture.agreement = 1 - float(differs[answered].mean()) if answered.any() else None
            if layers.elsewhere:
                picture.rings["elsewhere"] = drawn[differs & answered]
