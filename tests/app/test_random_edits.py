"""A seeded walk through the document. For a long one: CLASSIFUSE_STEPS=20000 scripts/test -k random_edits"""

import os
import random
from functools import partial

import numpy as np
from helpers import recipe
from msgspec.structs import replace

from classifuse.core import decision_map, load_scene
from classifuse.core.scene import contents, structure
from classifuse.core.scene.file import save_scene
from classifuse.core.scene.layouts import LAYOUTS, make_layout
from classifuse.core.scene.parting import with_classes_parted, with_label_planes
from classifuse.core.scene.projections import with_principal_plane
from classifuse.core.scene.recipes import variants
from classifuse.core.scene.settings import LAYER_PARAMS

STEPS = int(os.environ.get("CLASSIFUSE_STEPS", "300"))
ACTIONS = "undo undo redo redraw fit-blobs select-all select-class next duplicate delete"
ACTIONS += " single compare fit zoom-in pin escape slice"


def random_edit(user, rng):
    scene = user.scene
    label, view = rng.randrange(len(scene.labels)), rng.choice(scene.views).id
    class_id, features = rng.choice(scene.labels[label].ids), range(len(scene.features))
    classifier = rng.choice(["lda", "lda", "qda", "diagonal", "isotropic", "tree"])
    method = rng.choice(
        variants(scene, recipe("bayes", classifier, rng.random() < 0.3, classifier == "lda" and rng.randrange(3)))
    )
    small = len(scene.labels) < 3 and sum(scene.sizes) < 9
    return rng.choice(
        [partial(replace, recipe=method)] * 4
        + [
            partial(structure.add_class, label=label),
            partial(structure.duplicate_class, label=label, class_id=class_id),
            structure.add_label,
        ]
        * small
        + [structure.add_features, structure.add_view] * (len(scene.views) < 5)
        + [
            partial(replace, rival=rng.choice([None, method])),
            partial(replace, layers=replace(scene.layers, **{rng.choice(LAYER_PARAMS).name: rng.random() < 0.5})),
            partial(structure.delete_class, label=label, class_id=class_id),
            partial(structure.delete_label, label=label),
            partial(structure.delete_view, view_id=view),
            partial(structure.change_view, view_id=view, weight=rng.choice([0.0, 0.5, 2.0])),
            partial(structure.change_label, label=label, priors=rng.choice(["observed", "equal", "typed"])),
            partial(structure.keep_features, kept=rng.sample(features, max(2, len(features) - 1))),
            with_principal_plane,
            with_label_planes,
            lambda own: with_classes_parted(with_label_planes(own), label, {class_id, own.labels[label].ids[0]}),
            partial(replace, plane=replace(scene.plane, surface=not scene.plane.surface)),
            partial(contents.change_blobs, ids=user.document.selection.blobs, count=rng.choice([0, 1, 2, 30])),
            partial(contents.relabel, selection=user.document.selection, label=label, class_id=class_id),
            lambda _: make_layout(rng.choice([name for name in LAYOUTS if not LAYOUTS[name].curved]), {"samples": 9}),
        ]
    )


def random_gesture(user, rng):
    plot = rng.randrange(len(user.canvas.plots))
    mapping = user.canvas.plots[plot].mapping
    start, end = np.column_stack([[rng.uniform(*mapping.extent[i : i + 2]) for _ in "ab"] for i in (0, 2)])
    grips = [grip for shape in user.canvas.plots[plot].shapes.values() for grip in (shape.centre, *shape.handles)]
    tool = rng.choice(["move"] * 6 + ["chip"] * 4 + ["brush", "erase"])
    if tool == "chip":
        user.document.select(contents.Selection(), tuple(rng.choice(label.ids) for label in user.scene.labels))
        user.canvas.place_blob(user.document.classes, user.canvas.plots[plot], user.spot(end, plot))
        return
    if tool == "move" and grips:
        grip = rng.choice(grips)
        start = mapping.middle + (np.array([grip.real, grip.imag]) - mapping.centre) / mapping.scale
    user.act(tool)
    user.drag(start, end, plot, moves=2)


def check_picture(user):
    user.settle()
    assert user.canvas.pictures.shown.request.scene == user.scene
    for plot in user.canvas.plots:
        picture = plot.drawing.picture
        assert "Something went wrong" not in picture.problem
        if picture.labels is not None and plot.index == 0:
            view, scene = picture.viewport.corners(picture.spacing), replace(user.scene, recipe=plot.panel.recipe)
            expected = decision_map(scene, view.width, view.height, view.extent, dense=picture.spacing > 1)
            least = 0.99 if picture.spacing == 1 else 0.95  # cells may miss a tree's slivers
            assert (expected.labels[plot.panel.label] == picture.labels).mean() > least
    assert "Something went wrong" not in user.workspace.scores.protocol.text() + user.workspace.probe.notes.text()


def test_random_edits(windows, tmp_path, capsys):
    user, rng = windows(size=(940, 520)), random.Random(int(os.environ.get("CLASSIFUSE_SEED", "0")))
    start = user.scene
    for step in range(1, STEPS + 1):
        chance = rng.random()
        if chance < 0.4:
            user.document.edit("Random", random_edit(user, rng))
        elif chance < 0.7:
            user.act(rng.choice(ACTIONS.split()))
        elif chance < 0.97:
            random_gesture(user, rng)
        else:
            save_scene(user.scene, tmp_path / "walk.json")
            assert load_scene(tmp_path / "walk.json") == user.scene
        if step % 3 == 0:
            check_picture(user)
        if step % 150 == 0:
            save_scene(user.scene, tmp_path / "walk.json")
            saved = user.scene
            while user.steps:
                user.document.undo()
            assert user.scene == start
            user.document.state.saved = start
            user.window.files.open(tmp_path / "walk.json")
            assert user.scene == saved
            start = user.scene
    assert "Traceback" not in capsys.readouterr().err
