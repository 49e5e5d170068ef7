"""Run a bundle's commands with no Python on the path: python scripts/bundling/check.py [PROGRAM]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "tests" / "inputs"
# Each command, and something that it must print or write.
CHECKS = [
    (["examples"], b"noisy-views"),
    (["evaluate", INPUTS / "hidden.xlsx", "--repeats", "1", "--jobs", "2"], b"Learned product"),
    (["evaluate", INPUTS / "micrometres-cp1252.csv", "--repeats", "1"], "x (µm)".encode()),
    (["render", "digits", "-o", "out.pdf"], b"%PDF"),
    (["render", "product-rule", "--classifier", "svm", "-o", "out.svg"], b"@font-face"),
    (["render", "veto", "-o", "out.eps"], b"EPSF"),
    (["render", "matrix", "-o", "out.tiff"], b"II*"),
    (["animate", "rounds", "--vary", "rounds", "--values", "1,2", "-o", "out.gif"], b"GIF89a"),
    (["fit", "penguins", "-o", "out.joblib"], b"Pipeline"),
]


def main() -> None:
    program = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "dist" / "classifuse" / "classifuse"
    environment = {name: value for name, value in os.environ.items() if "PYTHON" not in name} | {"PATH": ""}
    environment.pop("WINEPATH", None)
    for arguments, expected in CHECKS:
        with tempfile.TemporaryDirectory() as folder:
            run = subprocess.run([program, *arguments], cwd=folder, env=environment, capture_output=True)
            made = b"".join(path.read_bytes() for path in Path(folder).iterdir())
        if run.returncode or expected not in run.stdout + made:
            sys.exit(f"Failed: {arguments}\n{run.stderr.decode(errors='replace')}")
    print(f"{len(CHECKS)} commands ran.")


if __name__ == "__main__":
    main()
