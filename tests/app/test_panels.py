import numpy as np
import pytest
from driving import MOVE, PRESS, RELEASE, Key, Keys, pixels, send, wait
from helpers import design, recipe
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QSlider,
    QWidget,
)

from classifuse.core.fitting.examples import examples
from classifuse.core.models.classifiers.catalogue import CLASSIFIERS
from classifuse.core.scene.recipes import applicable
from classifuse.core.scene.scene import Plane
from classifuse.core.scene.settings import LAYER_PARAMS
from classifuse.core.scene.structure import change_class


def test_the_inspector_edits_what_the_mouse_does(user):
    user.click(user.scene.blobs[1].centre)
    for name, value in (("Centre across", 2.5), ("Spread up", "1,5"), ("Correlation", -0.5), ("Samples", 40)):
        user.type(name, value)
    blob = user.scene.blobs[1]
    np.testing.assert_allclose([blob.centre, *blob.covariance.array], [(2.5, -0.9), (0.36, -0.45), (-0.45, 2.25)])
    assert blob.count == 40 and len(user.steps) == 4
    user.type("Tilt", 0)
    assert user.scene.blobs[1].covariance.array[0, 1] == pytest.approx(0, abs=1e-12)
    user.type("Samples", "nonsense")
    assert user.scene.blobs[1].count == 40
    user.control("Samples").setFocus()
    user.key(Key.Key_Z, Keys.ControlModifier)
    assert len(user.steps) == 4


def test_with_nothing_selected_the_count_applies_to_every_blob_within_the_limit(user):
    user.type("Samples", 7)
    assert [blob.count for blob in user.scene.blobs] == [7] * 3
    user.type("Samples", 2_000_000)
    assert "limit is 2,000,000" in user.window.statusBar().currentMessage()
    assert user.control("Samples").value() == 7


def test_differing_values_read_as_mixed_and_any_number_sets_them_all(user):
    assert user.control("Spread across").text() == "mixed"
    user.type("Spread across", 0.9)
    np.testing.assert_allclose([blob.covariance.array[0, 0] for blob in user.scene.blobs], 0.81)
    assert user.control("Spread across").text() == "0.9" and len(user.steps) == 1


def test_classes_can_be_added_renamed_recoloured_duplicated_and_deleted(user):
    user.press("+ New")
    user.type("Class name", "A")
    assert "called “A”" in user.window.statusBar().currentMessage()
    user.type("Class name", "<b>x</b> & y")
    user.click(user.scene.blobs[1].centre)
    user.workspace.classes.looks.aboutToShow.emit()
    user.workspace.classes.looks.actions()[6].trigger()
    user.settle()
    assert user.scene.labels[0].classes[1].colour == "#7b5cc4" and user.fill((2.8, -2.5)) == "B"
    user.press("Duplicate", user.workspace.classes)
    assert user.scene.labels[0].names == ("A", "B", "C", "<b>x</b> & y", "D") and len(user.scene.blobs) == 4
    user.click(user.scene.blobs[1].centre)
    user.press("Delete", user.workspace.classes)
    user.settle()
    assert "B" not in user.scene.labels[0].names and user.fill((-1, 2.8)) == "C"


def test_users_text_is_never_read_as_markup(user):
    user.open(change_class(user.scene, 0, 0, name="<b>a</b>"))
    user.click(user.scene.blobs[0].centre)
    user.hover((-2, -1))
    wait(lambda: user.workspace.probe.working)
    labels = [label for label in user.window.findChildren(QLabel) if "<b>a</b>" in label.text()]
    assert len(labels) == 2 and all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    assert "&lt;b&gt;a" in user.workspace.classes.chips.item(0, 0).toolTip()


@pytest.mark.parametrize("name", ["product-rule", "matrix"])
def test_every_method_can_be_picked_and_is_explained(user, name):
    user.open(name)
    for method in applicable(user.scene):
        user.pick("Method", method.name)
        user.settle()
        assert user.scene.recipe.method.name == method.name
        prior_term = "" if method.name == "sum" else method.prior_term
        assert user.workspace.method.formula.text() == prior_term + method.formula
        assert user.workspace.method.summary.text()
        assert not user.canvas.plots[0].drawing.picture.problem


def test_every_classifier_can_be_picked(user):
    user.open(design([(-2, 0), (2, 0)], 0.5, 12, views=[[0, 1]]))
    user.window.resize(900, 500)
    for name in reversed([name for name in CLASSIFIERS if name != "given"]):
        user.pick("Classifier", name)
        user.settle()
        picture = user.canvas.plots[0].drawing.picture
        labels, edge = picture.labels, 40 // picture.spacing
        assert user.scene.recipe.classifier.name == name and labels[len(labels) // 2, [edge, -edge]].tolist() == [0, 1]


def test_regions_follow_a_slider_and_its_drag_is_one_step(user):
    user.open("matrix")
    slider, before = user.workspace.method.form.fields["beta"].slider, user.canvas.plots[0].drawing.picture.labels
    grip = QPointF(slider.width() * 0.73, slider.height() / 2)
    for kind, across in ((PRESS, 0), (MOVE, 20), (MOVE, 45)):
        send(slider, kind, grip - QPointF(across, 0))
    user.settle()
    assert user.scene.recipe.method.params["beta"] < 0.3
    assert (user.canvas.plots[0].drawing.picture.labels != before).any()
    send(slider, RELEASE, grip - QPointF(45, 0))
    assert user.steps == ["Change beta"]


def test_scores_say_how_they_were_measured(user):
    before = user.scored().tests[0].accuracy[0]
    assert list(user.workspace.scores.grids.grids[0].rows) == ["Fresh test", "Bayes optimum", "Training", "Log loss"]
    user.drag(user.scene.blobs[0].centre, user.scene.blobs[1].centre)
    assert user.scored().tests[0].accuracy[0] < before - 0.1
    user.key(Key.Key_D)
    assert user.steps[-1] == "Draw new samples"
    user.open("penguins")
    user.scored()
    user.press("Confusion matrix")
    assert user.workspace.scores.grids.grids[0].rows[0] == "Cross-validated"
    assert sum(int(cell or 0) for row in user.workspace.scores.matrices.grids[1].cells for cell in row) == 333


def test_the_views_editor(user):
    user.press("Views")
    user.press("+ New", user.workspace.views)
    user.type("Weight", 0.5)
    user.tick("Features of the view", "x")
    user.pick("Classifier", "knn", user.workspace.views)
    user.type("Neighbours (k)", 9)
    view = user.scene.views[2]
    assert (view.features, view.weight, view.classifier.params["k"]) == ((1,), 0.5, 9)
    user.tick("Features of the view", "y")
    assert user.scene.views[2] == view and user.control("Features of the view").ticked() == [1]
    user.press("Delete", user.workspace.views)
    assert len(user.scene.views) == 2


def test_priors_can_be_typed(user):
    before = (user.canvas.plots[0].drawing.picture.labels == 0).mean()
    user.pick("Priors", "typed")
    user.type("Prior", 500)
    user.settle()
    assert (user.canvas.plots[0].drawing.picture.labels == 0).mean() > before + 0.05


def test_planes_and_slices(user):
    user.open("penguins")
    user.pick("Plane", "features")
    user.pick("Plot 1: across", 1)
    user.pick("Plot 1: up", 0)
    assert user.scene.plane == Plane(((1, 0),), surface=True)
    user.pick("Surface or slice", False)
    user.type("Slice at body_mass_g", 5500)
    assert user.scene.plane.through[3] == 5500
    for kind, plots in (("linked", 4), ("principal", 2), ("classes", 2)):
        user.pick("Plane", kind)
        user.settle()
        assert len(user.canvas.plots) == plots
    user.click(user.canvas.stage.places[0][0])
    user.key(Key.Key_S)
    assert list(user.scene.plane.through) in user.scene.points.x.array.tolist()
    user.act("fit-blobs")
    assert user.scene.designed and len(user.scene.blobs) == 6


def test_features_and_labels_can_be_added_renamed_and_deleted(user):
    user.act("names")
    dialog = user.dialog()
    dialog.findChildren(QAbstractButton, "link")[0].click()
    user.type("Feature name", "depth", dialog)
    assert [f.name for f in user.scene.features] == ["x", "y", "depth"] and user.workspace.plane.isVisible()
    user.press("+ New", dialog)
    assert user.scene.recipe.method.name == "complementary" and len(user.canvas.plots) == 2
    user.press("Delete", dialog)
    assert user.scene.recipe.method.name == "product"
    dialog.reject()


def test_compare_shows_ticked_methods_follows_a_drag_and_picks_one(user):
    user.open("matrix")
    user.key(Key.Key_2, Keys.ControlModifier)
    grid = user.scene
    user.tick("Methods to compare", "Separated, L=2")
    assert user.scene.columns == 4 and [tile.label for tile in user.scene.tiles[3::4]] == [0, 1, 0]
    user.tick("Methods to compare", "Separated, L=2")
    assert user.scene == grid and [plot.panel.with_samples for plot in user.canvas.plots[:3]] == [True, False, False]
    user.tick("Methods to compare", "Separated, L=2")
    user.tick("Methods to compare", "Samples alone")
    user.settle()
    titles = [plot.panel.title for plot in user.canvas.plots]
    assert {"s: Complementary, L=1", "s: Complementary, L=2", "c: Separated, L=2"} <= set(titles)
    before = [plot.drawing.picture.labels for plot in user.canvas.plots]
    user.drag((0, 0), (1, -1), plot=2)
    user.settle()
    assert all((plot.drawing.picture.labels != old).any() for plot, old in zip(user.canvas.plots, before))
    user.click((-2, 1.7), plot=titles.index("c: Separated, L=2"))
    assert user.scene.recipe == recipe("separated", dimensions=2)
    user.scored()
    assert len(user.canvas.stage.scores) == len(titles) and user.canvas.stage.scores[0].startswith("Test")
    picked = titles.index("c: Separated, L=2")
    user.press("Move the panel earlier")
    assert user.canvas.plots[picked - 1].panel.title == titles.pop(picked)
    user.press("Remove")
    assert [plot.panel.title for plot in user.canvas.plots] == titles


def test_every_layer_changes_the_screen(user):
    scene = design({(s, c): (s + c, c, s) for s, c in np.ndindex(2, 2)}, 0.5, method=recipe("complementary", "knn"))
    for layer in LAYER_PARAMS:
        sources = {"strips": "product-rule", "distances": "product-rule", "beside": "fact-1"}
        user.open((sources | dict.fromkeys(("ties", "inconsistency", "elsewhere"), scene)).get(layer.name, "matrix"))
        before = pixels(user.canvas.grab().toImage())
        user.act(f"layer-{layer.name}")
        user.settle()
        assert (pixels(user.canvas.grab().toImage()) != before).any(axis=2).sum() > 200, layer.name


def test_a_rival_is_picked_from_the_layers_menu(user):
    user.window.menus.rivals.aboutToShow.emit()
    next(action for action in user.window.menus.rivals.actions() if action.text() == "Max rule").trigger()
    user.settle()
    assert "Disagrees with “Max rule” on" in user.canvas.plots[0].drawing.picture.notes[0]


def test_hypotheses_are_checked_during_a_drag(user):
    user.open("fact-1")
    assert [line.text()[0] for line in user.workspace.facts.lines] == ["✓"] * 4
    user.drag((0.2, -0.6), (0, 0.5), release=False)
    wait(lambda: [line.text()[0] for line in user.workspace.facts.lines] == ["✓", "✓", "✗", "✓"])


def test_a_layout_previews_and_cancel_takes_it_back(user):
    start = user.scene
    for accept in (False, True):
        user.key(Key.Key_L, Keys.ControlModifier)
        dialog = user.dialog()
        user.pick("Layout", "ring", dialog)
        user.control("Classes", dialog).stepUp()
        assert user.scene.sizes == (6,)
        dialog.done(accept)
        assert (user.scene != start) == accept == len(user.steps)


def test_a_caption_can_be_edited_and_hidden(user):
    user.key(Key.Key_F2)
    dialog = user.dialog()
    dialog.caption.setPlainText("Look <here>.")
    dialog.ok.click()
    assert user.workspace.caption.text.text() == user.scene.caption == "Look <here>."
    user.press("Hide the caption")
    assert not user.workspace.caption.isVisible()


def test_the_ranking_runs_exports_and_hands_over_its_winner(user, choose_path):
    user.open("penguins")
    user.key(Key.Key_3, Keys.ControlModifier)
    page = user.workspace.experiment.ranking
    user.tick("Classifiers to try", "qda: Gaussian, full covariance")
    user.type("Repeats", 1)
    user.press("Run")
    wait(page.export.isEnabled)
    assert {row.recipe.classifier.name for row in page.result.rows} == {"lda", "qda"} and page.verdict.text()
    user.press("Use this method")
    assert user.scene.recipe == page.result.rows[0].recipe and not page.stale.isVisible()
    path = choose_path("ranking.tex")
    user.press("Export the results")
    wait(path.exists)
    assert r"\begin{tabular}" in path.read_text("utf-8")
    user.act("fit-blobs")
    assert page.stale.isVisible()


def test_a_sweep_fills_in_can_be_cancelled_and_exports(user, choose_path):
    user.act("experiment")
    page = user.workspace.experiment.sweep
    user.workspace.experiment.setCurrentWidget(page)
    user.pick("Quantity", "correlation")
    user.type("Repeats", 9999)
    user.press("Run")
    wait(lambda: page.result and "Bands" in page.result.protocol)
    assert page.start.text() == "Cancel" and len(page.chart.listDataItems()) == 4
    user.press("Run")
    assert not page.worker.busy and page.status.text().startswith("Cancelled")
    path = choose_path("curves.csv")
    page.export.menu().actions()[1].trigger()
    wait(path.exists)
    assert path.read_text("utf-8").startswith("method,correlation,error")
    page.export.menu().actions()[0].trigger()
    dialog = user.dialog()
    wait(lambda: not dialog.picture.isNull())
    dialog.reject()


def test_no_key_does_two_things_and_help_lists_every_action(user):
    table = user.window.menus.table
    keys = [QKeySequence(key).toString() for entry in table for key in entry.keys.split()]
    assert all(keys) and len(set(keys)) == len(keys) and len({entry.name for entry in table}) == len(table)
    user.key(Key.Key_F1)
    text = user.dialog().text.toPlainText()
    assert all(entry.title in text for entry in table) and all(key in text for key in keys)
    user.dialog().reject()
    user.act("about")
    assert all(
        name in user.dialog().text.toPlainText() for name in ("Cicconet", "Hiraoka", "Gorman", "Peterson", "Duin")
    )
    assert not user.window.windowIcon().pixmap(32).isNull()


def test_every_control_has_a_name_and_a_tooltip(user):
    user.act("experiment")
    user.act("figure")
    kinds = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider)

    def inner(widget):
        parent = widget.parentWidget()
        return parent is not None and (
            isinstance(parent, kinds) or type(parent).__name__ in ("QTabBar", "QDialogButtonBox") or inner(parent)
        )

    controls = [
        w
        for w in user.window.findChildren(QWidget)
        if isinstance(w, kinds) and not inner(w) and not w.objectName().startswith("qt_")
    ]
    assert len(controls) > 100
    for control in controls:
        name = control.accessibleName() or control.text()
        assert name and (control.toolTip() or control.parentWidget().toolTip()), name


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_example_fits_a_small_screen(user, theme):
    user.act(theme)
    for name in list(examples())[theme == "dark" :: 2]:
        user.window.files.open(name)
        user.settle()
        assert user.window.size().toTuple() == (1280, 720) and user.canvas.width() > 640
        assert not any(plot.drawing.picture.problem for plot in user.canvas.plots)
        for side in (user.workspace.left, user.workspace.right):
            assert side.horizontalScrollBar().maximum() == 0, name
    assert (pixels(user.window.grab().toImage()).mean() < 100) == (theme == "dark")


def test_the_wheel_does_not_change_a_method_in_passing(user):
    picker = user.control("Method")
    user.wheel_on(picker, -1)
    assert not user.steps


def test_a_refused_edit_puts_the_scenes_value_back_in_its_field(user):
    user.press("Views")
    before = user.scene
    user.tick("Features of the view", "x")
    assert user.scene is before and list(user.workspace.views.features.ticked()) == [0]
