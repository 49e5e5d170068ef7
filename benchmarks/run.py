"""Time Classifuse beside its peers, in one run: python benchmarks/run.py [GROUP ...] [--json]"""

import argparse
import compileall
import importlib
import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

from timing import Result

GROUPS = {
    "maps": "library.maps",
    "equilibria": "library.equilibria",
    "estimators": "library.estimators",
    "outputs": "library.saved_outputs",
    "tables": "library.tables",
    "plots": "plotting.plots",
    "drags": "window.drags",
    "screen": "screen.mouse_to_screen",
    "launch": "process.launch",
    "memory": "process.memory",
}
ON_REQUEST = {"wide": "wide.wide", "large": "large.large", "commands": "wide.commands", "stalls": "stalls.stalls"}
IN_THE_WINDOW = ("window", "stalls")


def _line(result: Result) -> str:
    def amount(value: float) -> str:
        return f"{1000 * value:,.1f} ms" if result.unit == "s" else f"{value:,.0f} {result.unit}"

    target = "" if result.target is None else f"{result.target:g}× " + ("met" if result.met else "**missed**")
    cells = [result.work, amount(result.ours), result.peer, amount(result.theirs), f"{result.ratio:.3g}×", target]
    return "| " + " | ".join([*cells, result.note]) + " |"


def _run_group(name: str, quiet: bool) -> list[Result]:
    """In a process of its own, so that it meets nothing that another group has left behind."""
    module, function = name.split(".")
    if module in IN_THE_WINDOW:
        importlib.import_module("classifuse.app")  # before numpy, as when the window is started
    results = []
    for result in getattr(importlib.import_module(module), function)():
        results.append(result)
        if not quiet:
            print(_line(result), flush=True)
    return results


def main() -> None:
    known = GROUPS | ON_REQUEST
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)}; also {', '.join(ON_REQUEST)}")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(known):
        parser.error(f"there is no group called {unknown.pop()}")
    # An installed package has its bytecode, as the peers do, even where Python is told not to write any.
    for package in ("api", "app", "core"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    if not options.json:
        print("| Work | Ours | Peer | Theirs | Ratio | Target | Note |\n|---|--:|---|--:|--:|---|---|", flush=True)
    results = []
    for group in options.groups or GROUPS:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results += process.submit(_run_group, known[group], options.json).result()
    if options.json:
        print(json.dumps([asdict(result) | {"ratio": result.ratio, "met": result.met} for result in results], indent=2))


if __name__ == "__main__":
    main()
