"""Whole `render` commands at the limits, each against a smaller job of the same kind."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas
from msgspec.structs import replace
from timing import Result

from classifuse.core import load_scene, save_scene
from classifuse.core.models.registry import method_choice
from classifuse.core.models.specification import View
from classifuse.core.scene.contents import add_blobs
from classifuse.core.scene.layouts import make_layout
from classifuse.core.scene.recipe import Recipe
from classifuse.core.scene.scene import Scene

# The command reports its own peak: the one that a parent is told includes the parent's.
MEASURED = "from classifuse.app.cli import main; assert main() == 0; print(open('/proc/self/status').read())"


def _render(scene: Scene, *options: str) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        save_scene(scene, source := Path(folder) / "scene.json")
        command = [sys.executable, "-c", MEASURED, "render", source, *options, "-o", Path(folder) / "out.png"]
        start = time.perf_counter()
        status = subprocess.run(command, capture_output=True, check=True, text=True).stdout
        return time.perf_counter() - start, int(status.partition("VmHWM:")[2].split()[0]) / 1000


def many_views(count: int) -> Scene:
    random = np.random.default_rng(0)
    y = random.integers(3, size=300)
    frame = pandas.DataFrame(random.standard_normal((300, count)) + 0.3 * random.standard_normal((3, count))[y])
    scene = load_scene(frame.add_prefix("gene ").assign(kind=np.array(list("abc"))[y]), labels=["kind"])
    views = tuple(View(n, f"gene {n}", (n,)) for n in range(count))
    return replace(scene, views=views, recipe=Recipe(method_choice("sum")))


def many_blobs(count: int) -> Scene:
    scene, random = load_scene("product-rule"), np.random.default_rng(0)
    blobs = [
        replace(scene.blobs[n % 3], centre=tuple(random.uniform(-40, 40, 2).tolist()), count=5) for n in range(count)
    ]
    return add_blobs(replace(scene, blobs=()), blobs)


def large() -> Iterator[Result]:
    small, big = (make_layout("grid", {"rows": size, "columns": size}) for size in (10, 40))
    for method in ("complementary", "mediated", "combined", "shared-structure"):
        times = [_render(scene, "--method", method)[0] for scene in (big, small)]
        yield Result(f"render, 40×40 classes, {method}", "10×10 classes", *times, 1 / 16)
    times = [_render(many_views(count), "--classifier", "tree")[0] for count in (2000, 200)]
    yield Result("render, 2,000 views with trees", "a tenth as many", *times, 0.1)
    (time_4000, memory_4000), (time_400, memory_400) = (_render(many_blobs(count)) for count in (4000, 400))
    yield Result("render, 4,000 blobs", "a tenth as many", time_4000, time_400, 0.1)
    yield Result("render, 4,000 blobs: peak memory", "a tenth as many", memory_4000, memory_400, 0.5, unit="MB")
