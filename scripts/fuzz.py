"""Feed damaged scenes or tables to the readers. Only the product's own errors may come out.

python scripts/fuzz.py scenes|tables [SECONDS] [SEED]
"""

import gzip
import io
import json
import random
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from classifuse.core import ClassifuseError, decision_map, load_scene
from classifuse.core.fitting.examples import examples
from classifuse.core.scene.file import decode_scene, encode_scene
from classifuse.core.scene.scene import Scene
from classifuse.resources import ROOT

VALUES = [None, True, 0, 1, -1, 2, 3, 41, 2**31, 2**64, 10**400, 0.5, 1e-300, 1e99, 1e308, "", "sum", "qda", [], {}]
VALUES += [[0], [[]], [0, 0], [[1, 0], [0, 1]], [[None, 1], [1, None]], {"shape": [2, 2], "zlib": "AAAA"}, "\ud800"]
SCRAPS = [*',;\t\n\r" |.-\0', "NA", "inf", "1e999", "1,234", "\n\n", '""', "é", "\ufeff", "9" * 400, "TRUE", "=", "(1)"]


def damage_bytes(content: bytes, rng: random.Random) -> bytes:
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5, 30])):
        at, length = rng.randrange(len(data) + 1), rng.choice([0, 0, 1, 1, 9, 200, len(data)])
        scrap = rng.choice([rng.choice(SCRAPS).encode(), rng.randbytes(rng.randrange(3)), data[at // 2 : at // 2 + 40]])
        data[at : at + length] = scrap
    return bytes(data)


def damage_json(content: bytes, rng: random.Random) -> bytes:
    tree = json.loads(content)
    for _ in range(rng.choice([1, 1, 2, 3])):
        parent: Any = tree
        key: Any = "scene"
        while isinstance(node := parent[key], dict | list) and node and (parent is tree or rng.random() < 0.85):
            parent, key = node, rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if rng.random() < 0.2 and parent is not tree:
            del parent[key]
        else:
            parent[key] = json.loads(json.dumps(rng.choice(VALUES)))
    return json.dumps(tree).encode()


def scene_cases(rng: random.Random) -> Callable[[], bytes]:
    frozen = Path(__file__).parent.parent / "tests/core/frozen/format-1.json"
    seeds = [path.read_bytes() for path in examples().values() if path.stat().st_size < 20_000]
    seeds += [frozen.read_bytes()] * 8
    return lambda: rng.choice([damage_json] * 4 + [damage_bytes])(rng.choice(seeds), rng)


def table_cases(rng: random.Random) -> Callable[[], bytes]:
    import numpy as np
    import openpyxl
    import pandas
    import scipy.io

    lines = (ROOT / "data/penguins.csv").read_text().splitlines()
    text = "\n".join([lines[0], *lines[1::12]])
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for line in text.splitlines():
        book.active.append([float(cell) if cell[:1].isdigit() else cell for cell in line.split(",")])
    book.save(stream)
    texts = [
        text,
        text.replace(",", ";").replace(".", ","),
        text.replace(",", " "),
        "a,b,c\n1,2,x\n3,4,y\n5,7,x\n2,2,y",
        "a\tb\tc\nc\td\td\n\t\tclass\n1\t2\tx\n3\t4\ty\n5\t2\tx\n2\t4\ty",
        "@relation r\n@attribute a real\n@attribute b {u, v}\n@attribute c {x, y}\n@data\n1,u,x\n3,v,y\n5,v,x\n?,u,y",
        "1 1:0.5 3:2\n-1 2:1\n1 1:2 2:-3\n-1 3:4\n",
    ]
    arrays = {"X": np.arange(24.0).reshape(8, 3) % 5, "y": np.arange(8) % 2}
    binaries = [io.BytesIO() for _ in range(4)]
    np.save(binaries[0], np.column_stack(list(arrays.values())))
    np.savez(binaries[1], X=arrays["X"], y=arrays["y"])
    scipy.io.savemat(binaries[2], arrays)
    pandas.read_csv(io.StringIO(text)).to_parquet(binaries[3])
    seeds = [each.encode() for each in texts] * 3 + [
        text.encode("utf-16"),
        gzip.compress(text.encode()),
        stream.getvalue(),
        *(binary.getvalue() for binary in binaries),
    ]

    def damaged_sheet() -> bytes:
        result = io.BytesIO()
        with zipfile.ZipFile(stream) as whole, zipfile.ZipFile(result, "w") as copy:
            for name in whole.namelist():
                copy.writestr(name, damage_bytes(whole.read(name), rng) if "sheet1" in name else whole.read(name))
        return result.getvalue()

    return lambda: damaged_sheet() if rng.random() < 0.08 else damage_bytes(rng.choice(seeds), rng)


def use(scene: Scene) -> None:
    assert decode_scene(encode_scene(scene)) == scene
    if scene.n_samples < 5_000:
        decision_map(scene, 12, 9)


def main(kind: str, seconds: float, seed: int) -> int:
    warnings.simplefilter("error")
    case = {"scenes": scene_cases, "tables": table_cases}[kind](random.Random(seed))
    folder, end = Path(tempfile.mkdtemp()), time.monotonic() + seconds
    path, counts, faults = folder / ("case.json" if kind == "scenes" else "case.csv"), [0, 0], set[str]()
    while time.monotonic() < end:
        path.write_bytes(case())
        try:
            use(load_scene(path))
            counts[0] += 1
        except ClassifuseError:
            counts[1] += 1
        except Exception as error:
            ours = [
                frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename
            ]
            if (place := f"{ours[-1].filename}:{ours[-1].lineno} {type(error).__name__}") not in faults:
                faults.add(place)
                print(place, str(error)[:200], path.rename(folder / f"{len(faults)}{path.suffix}"), flush=True)
    print(f"{counts[0]:,} opened, {counts[1]:,} refused with a message, {len(faults)} kinds of fault")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], float([*sys.argv, "600"][2]), int(sys.argv[3]) if sys.argv[3:] else 0))
