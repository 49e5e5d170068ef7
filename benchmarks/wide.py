"""Every method, layer, export and command, on inputs that nothing was tuned to.

There is no outside peer for most of these, so each is set against a smaller or plainer job of its own kind.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from timing import Result, race, seconds

from classifuse.core import decision_map, load_scene
from classifuse.core.display.panels import panels_of
from classifuse.core.display.picture import compute_pictures
from classifuse.core.evaluation.protocol import plan
from classifuse.core.evaluation.ranking import rank
from classifuse.core.evaluation.sweep import sweep
from classifuse.core.export.plots import plots_figure
from classifuse.core.export.tables import sample_predictions_csv
from classifuse.core.models.classifiers.catalogue import CLASSIFIERS, classifier_choice
from classifuse.core.regions.grid import Viewport
from classifuse.core.scene.contents import change_blobs, redraw
from classifuse.core.scene.extent import Extent, default_extent
from classifuse.core.scene.layouts import make_layout
from classifuse.core.scene.markers import markers_of
from classifuse.core.scene.plane import frames
from classifuse.core.scene.recipes import title_of, variants
from classifuse.core.scene.scene import Scene
from classifuse.core.scene.settings import LAYER_PARAMS, Layers
from classifuse.resources import ROOT

SIDE = 800


def _best(work: Callable[[], object], rounds: int = 3) -> float:
    return min(seconds(work) for _ in range(rounds))


def _map_time(scene: Scene, extent: Extent | None = None, rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        scene = redraw(scene)
        times.append(seconds(partial(decision_map, scene, SIDE, SIDE, extent)))
    return min(times)


def _sized(scene: Scene, count: int) -> Scene:
    return change_blobs(scene, [blob.id for blob in scene.blobs], count=count)


def _maps() -> Iterator[Result]:
    far: Extent = (-3000, 3000, -3000, 3000)
    ring, grid = make_layout("ring", {"classes": 3}), make_layout("grid", {})
    hard: dict[str, tuple[Scene, Scene, Extent | None]] = {
        "40 classes": (ring, make_layout("ring", {"classes": 40}), None),
        "spread 0.01": (ring, make_layout("ring", {"classes": 3, "spread": 0.01}), None),
        "zoomed far out": (ring, ring, far),
        "649 features": (ring, load_scene("digits"), None),
        "10×10 classes": (grid, make_layout("grid", {"rows": 10, "columns": 10}), None),
        "3×3, spread 0.01": (grid, make_layout("grid", {"spread": 0.01}), None),
        "3×3, zoomed far out": (grid, grid, far),
        "three labels": (grid, load_scene("three-labels"), None),
    }
    for title, (usual, scene, extent) in hard.items():
        recipes = [recipe for recipe in variants(scene, usual.recipe) if recipe in variants(usual, usual.recipe)]
        times = {recipe: _map_time(replace(scene, recipe=recipe), extent) for recipe in recipes}
        worst = max(times, key=times.__getitem__)
        note = f"slowest of {len(times)} methods; their median is {1000 * np.median(list(times.values())):.0f} ms"
        base = _map_time(replace(usual, recipe=worst))
        yield Result(f"Map, {title}: {title_of(scene, worst)}", "3 classes a label", times[worst], base, None, note)
    for name in (name for name in CLASSIFIERS if name not in ("lda", "given")):
        scene = replace(grid, recipe=replace(grid.recipe, classifier=classifier_choice(name)))
        yield Result(f"Map, 3×3, {name} experts", "lda", _map_time(scene, rounds=2), _map_time(grid), None)


def _layers() -> Iterator[Result]:
    """The layers that need the method. The others are only painted, which the drags measure."""

    def frame(scene: Scene, **layers: bool) -> float:
        scene = replace(
            scene, layers=Layers(**{param.name: param.name == "samples" for param in LAYER_PARAMS} | layers)
        )
        viewports = [Viewport(default_extent(scene, plane, 1), SIDE, SIDE) for plane in frames(scene)]
        return _best(lambda: compute_pictures(scene, panels_of(scene), viewports, markers_of(scene, 2), "live"), 7)

    for layer in LAYER_PARAMS:
        if layer.name not in ("samples", "blobs"):
            name = {"strips": "product-rule", "elsewhere": "vowels"}.get(layer.name, "matrix")
            scene = load_scene(name)
            times = frame(scene, **{layer.name: True}), frame(scene)
            yield Result(f"{layer.title}, in {name}", "no layers", *times, None)


def _tenfold() -> Iterator[Result]:
    scene = load_scene("matrix")
    jobs: dict[str, Callable[[Scene], object]] = {
        "Rank every method": lambda s: rank(s, protocol=plan(s, repeats=2)),
        "Sweep the spread": lambda s: sweep(s, "spread", protocol=plan(s, repeats=2)),
        "Predictions as CSV": sample_predictions_csv,
        **{f"Export {kind.upper()}": partial(plots_figure, kind=kind) for kind in ("png", "svg", "pdf")},
    }
    for title, job in jobs.items():
        job(_sized(scene, 111))  # loads the libraries. Each size is timed once, since a second run would be cached
        small, large = (seconds(partial(job, _sized(scene, count))) for count in (11_111, 111_111))
        yield Result(f"{title}, a million samples", "a tenth as many", large, small, 0.1)
    small, large = (
        _best(partial(plots_figure, replace(scene, figure=replace(scene.figure, pixels=size)), "png"), 1)
        for size in ("2590x2590", "8192x8192")
    )
    yield Result("Export PNG, 8192×8192", "a tenth of the pixels", large, small, 0.1)


def wide() -> Iterator[Result]:
    for part in (_maps, _layers, _tenfold):
        yield from part()


def commands() -> Iterator[Result]:
    """Each command against the short script that does the same with pandas, scikit-learn and matplotlib."""
    from library import write_million

    def run(*arguments: object) -> None:
        subprocess.run(list(map(str, arguments)), check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out.png"
        tables = {
            "penguins": (ROOT / "data/penguins.csv", "species"),
            "a million rows": (write_million(folder), "kind"),
        }
        for title, (path, label) in tables.items():
            options: dict[str, list[object]] = {
                "evaluate": ["--method", "sum,concatenation", "--repeats", 1],
                "predict": [path, "-o", out],
                "fit": ["-o", out],
                "render": ["-o", out, "--size", "1200x900"],
            }
            for command, rest in options.items():
                ours = partial(
                    run, Path(sys.executable).with_name("classifuse"), command, path, *rest, "--labels", label
                )
                theirs = partial(
                    run, sys.executable, Path(__file__).with_name("peer_commands.py"), command, path, label, out
                )
                yield Result(f"classifuse {command}, {title}", "a scikit-learn script", *race(ours, theirs, 3, 1), 2)
