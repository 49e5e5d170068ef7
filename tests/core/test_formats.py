"""Scenes saved by every release open whole, and show what they showed. Never edit the files in frozen/."""

import json

import msgspec
import numpy as np
import pytest
from helpers import FROZEN, predict

from classifuse.core import load_scene
from classifuse.core.scene.file import VERSION, decode_scene, encode_scene
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.settings import FigureStyle, Layers

RELEASED = json.loads((FROZEN / "format-1-methods.json").read_text("utf-8"))


def assert_within(stored, rewritten):
    """Every stored value is still there, whatever has been added beside it."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            if value != {}:
                assert_within(value, rewritten[key])
    elif isinstance(stored, list):
        assert len(stored) == len(rewritten)
        for pair in zip(stored, rewritten):
            assert_within(*pair)
    else:
        assert stored == rewritten


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_frozen_file_of_each_format_opens_whole_and_gives_the_same_samples_and_labels(version):
    path = FROZEN / f"format-{version}.json"
    scene, expected = load_scene(path), json.loads((FROZEN / "format-1-expected.json").read_text("utf-8"))
    np.testing.assert_allclose(samples(scene).x, np.array(expected["samples"], float), rtol=1e-12, atol=1e-12)
    assert samples(scene).y[:, 0].tolist() == expected["classes"]
    assert predict(scene, expected["queries"]).labels[:, 0].tolist() == expected["labels"]
    stored = json.loads(path.read_text("utf-8"))
    assert stored["version"] == version
    del stored["scene"]["points"]["x"]  # packed there, listed here, and compared above
    assert_within(stored["scene"], json.loads(encode_scene(scene))["scene"])


def test_the_newest_frozen_file_sets_every_field_away_from_its_default():
    scene = load_scene(FROZEN / f"format-{VERSION}.json")
    for record in (scene, scene.points, scene.plane, scene.layers, scene.figure, scene.slide):
        for field, value in zip(msgspec.structs.fields(record), msgspec.structs.astuple(record)):
            assert value != field.default, field.name
    assert (type(scene.layers), type(scene.figure)) == (Layers, FigureStyle)


@pytest.mark.parametrize(
    ("file", "case"),
    [
        pytest.param(scene["file"], case, id=f"{number}-{case['recipe']['method']['name']}")
        for number, scene in enumerate(RELEASED["scenes"])
        for case in scene["cases"]
    ],
)
def test_a_format_1_scene_gives_the_probabilities_that_its_release_gave(file, case):
    """These files leave out every parameter that they can, so each of the old defaults is needed."""
    scene = decode_scene(json.dumps(file | {"scene": file["scene"] | {"recipe": case["recipe"]}}))
    scene = decode_scene(encode_scene(scene))
    found = np.exp(np.hstack(predict(scene, RELEASED["queries"]).log_proba))
    iterative = "stacking" in str(case["recipe"]) or "logistic" in str(case["recipe"])
    np.testing.assert_allclose(found, case["probabilities"], atol=2e-3 if iterative else 2e-7)
