"""Drags in the real window, from the mouse event to the painted plots."""

import statistics
from collections.abc import Iterator

import numpy as np
from driver import drag_times, opened
from msgspec.structs import replace
from timing import FRAME, Result, seconds

from classifuse.core import load_scene
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.scene.contents import change_blobs
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.scene import Scene

HZ = "a 60 Hz frame"


def _boundary_display(scene: Scene, resolution: int) -> float:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from sklearn.inspection import DecisionBoundaryDisplay
    from sklearn.naive_bayes import GaussianNB

    data, figure = samples(scene), Figure((10.24, 10.24), 100)
    axes, canvas = figure.add_axes((0, 0, 1, 1)), FigureCanvasAgg(figure)

    def frame() -> None:
        axes.clear()
        model = GaussianNB().fit(data.x, data.y[:, 0])
        DecisionBoundaryDisplay.from_estimator(
            model, data.x, grid_resolution=resolution, response_method="predict", ax=axes, alpha=0.3
        )
        axes.scatter(*data.x.T, c=data.y[:, 0])
        canvas.draw()

    return statistics.median(seconds(frame) for _ in range(9))


def _median(title: str, scene: Scene, frames_allowed: int, regions: bool = True) -> Result:
    with opened(scene) as window:
        times = drag_times(window, regions=regions)
    note = f"95th percentile {1000 * np.percentile(times, 95):.1f} ms"
    return Result(title, HZ, statistics.median(times), FRAME, 1 / frames_allowed, note)


def drags() -> Iterator[Result]:
    first = load_scene("product-rule")
    bare = replace(first, layers=replace(first.layers, bayes=False, strips=False))  # as much as the peer draws
    for title, scene in (
        ("Drag, product rule, 1024×1024 plot", bare),
        ("The same, with Bayes boundary and strips", first),
    ):
        with opened(scene, plot=1024) as window:
            ours = statistics.median(drag_times(window))
        for resolution, target in ((1024, 12), (100, 2)):
            peer = f"DecisionBoundaryDisplay at {resolution}×{resolution}"
            yield Result(title, peer, ours, _boundary_display(first, resolution), target)
    with opened(load_scene("matrix")) as window:
        times = drag_times(window, 300)
    yield Result("Drag, matrix, median", HZ, statistics.median(times), FRAME, 1)
    yield Result("Drag, matrix, 95th percentile", HZ, float(np.percentile(times, 95)), FRAME, 0.5)
    yield _median("Drag, Compare with six methods", replace(first, comparing=True), 2)
    yield _median("Drag, 100,000 samples", change_blobs(first, [b.id for b in first.blobs], count=33_334), 2)
    for name in ("vowels", "digits"):
        yield _median(f"Drag, {name}", load_scene(name), 2)
    for name in ("forest", "svm"):
        slow = replace(first, recipe=replace(first.recipe, classifier=classifier_choice(name)))
        yield _median(f"Drag, {name}, handles", slow, 1, regions=False)
