"""Time Classifuse beside its peers, in one run: python benchmarks/run.py [GROUP ...] [--json]"""

import argparse
import compileall
import json
from dataclasses import asdict

import large
import library
import plotting
import process
import screen
import stalls
import wide
import window
from timing import Result

import classifuse.app
import classifuse.core

GROUPS = {
    "maps": library.maps,
    "equilibria": library.equilibria,
    "estimators": library.estimators,
    "outputs": library.saved_outputs,
    "tables": library.tables,
    "plots": plotting.plots,
    "drags": window.drags,
    "screen": screen.mouse_to_screen,
    "launch": process.launch,
    "memory": process.memory,
}
ON_REQUEST = {"wide": wide.wide, "large": large.large, "commands": wide.commands, "stalls": stalls.stalls}


def _line(result: Result) -> str:
    def amount(value: float) -> str:
        return f"{1000 * value:,.1f} ms" if result.unit == "s" else f"{value:,.0f} {result.unit}"

    target = "" if result.target is None else f"{result.target:g}× " + ("met" if result.met else "**missed**")
    cells = [result.work, amount(result.ours), result.peer, amount(result.theirs), f"{result.ratio:.3g}×", target]
    return "| " + " | ".join([*cells, result.note]) + " |"


def main() -> None:
    known = GROUPS | ON_REQUEST
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)}; also {', '.join(ON_REQUEST)}")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(known):
        parser.error(f"there is no group called {unknown.pop()}")
    # An installed package has its bytecode, as the peers do, even where Python is told not to write any.
    for package in (classifuse, classifuse.app, classifuse.core):
        compileall.compile_dir(package.__path__[0], quiet=1)
    results = []
    if not options.json:
        print("| Work | Ours | Peer | Theirs | Ratio | Target | Note |\n|---|--:|---|--:|--:|---|---|")
    for group in options.groups or GROUPS:
        for result in known[group]():
            results.append(asdict(result) | {"ratio": result.ratio, "met": result.met})
            if not options.json:
                print(_line(result), flush=True)
    if options.json:
        print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
