"""Playing a setting, trying the examples, and slides."""

import numpy as np
import pandas
import pytest
from driving import Key, Keys, Mouse, pixels, wait
from helpers import design
from msgspec.structs import replace
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from classifuse.app.dialogs.export import ExportDialog
from classifuse.app.dialogs.gallery import Gallery
from classifuse.app.dialogs.prompts import Button
from classifuse.app.fields import Number
from classifuse.app.panels import player as player_module
from classifuse.app.play_button import PlayButton
from classifuse.app.state import State
from classifuse.core import load_scene
from classifuse.core.fitting.examples import example_groups, examples, thumbnail_of
from classifuse.core.scene.slide import RankingResult, Slide
from classifuse.core.scene.structure import change_label


@pytest.fixture(autouse=True)
def quick_frames(monkeypatch):
    monkeypatch.setattr(player_module, "frame_seconds", lambda count: 0)


def play(user, name):
    field = user.control(name)
    field.setFocus()
    QTest.mouseClick(field.findChild(QToolButton), Mouse.LeftButton)


def test_rounds_play_through_every_picture_as_one_undo_step(user):
    user.open("matrix")
    start, seen = user.scene, []
    user.canvas.drawn.connect(
        lambda: seen.append(user.canvas.pictures.shown.request.scene.recipe.method.params["rounds"])
    )
    play(user, "Rounds")
    wait(lambda: not user.workspace.player.playing and user.canvas.current)
    assert sorted(set(seen) - {0}) == list(range(1, 13)) and user.scene == start  # it ends solved
    user.canvas.setFocus()
    user.key(Key.Key_Comma)
    assert user.scene.recipe.method.params["rounds"] == 12 and user.workspace.player.caption.text() == "Rounds: 12"
    assert user.steps == ["Play rounds"]
    user.key(Key.Key_Z, Keys.ControlModifier)
    assert user.scene == start and user.workspace.player.caption.text() == "Rounds: solved directly"


def test_the_example_opens_ready_to_step_with_the_chain_in_view(user):
    user.open("rounds")
    chain = user.workspace.probe.chain
    user.scored()
    wait(lambda: chain.visibleRegion().boundingRect().height() == chain.height())
    before = pixels(chain.grab().toImage())[:, :100]
    assert user.workspace.probe.decision.text().endswith("s: A; c: 1")
    user.press("Step on (.)")
    wait(lambda: user.workspace.probe.decision.text().endswith("s: C; c: 1"))
    assert (pixels(chain.grab().toImage())[:, :100] != before).mean() > 0.05


def test_a_named_setting_plays_on_after_a_drag_and_space_pauses_it(user):
    user.open("overconfident")
    user.drag(user.scene.blobs[0].centre, (-2, 1))
    moved = user.scene.blobs
    user.key(Key.Key_Space)
    assert user.workspace.player.playing
    user.key(Key.Key_Space)
    assert not user.workspace.player.playing and user.scene.blobs == moved
    assert [view.overconfidence for view in user.scene.views] == [1, 1]


@pytest.mark.parametrize("name", ["fact-3", "veto", "matrix"])
def test_every_number_beside_the_plots_has_a_play_button_that_changes_the_scene(user, name):
    scene = change_label(load_scene(name), 0, priors="typed")
    user.open(replace(scene, comparing=False, reject=0.1))
    user.workspace.views.heading.setChecked(True)
    user.workspace.views._pick(2)
    user.act("next")
    start, player = user.scene, user.workspace.player
    fields = [field for panel in (user.workspace.left, user.workspace.right) for field in panel.findChildren(Number)]
    fields = [field for field in fields if field.isVisible()]
    assert len(fields) > 9
    for field in fields:
        field.findChild(PlayButton).action.trigger()
        first = user.scene
        player.step(1)
        assert user.scene != first, field.accessibleName()
        user.document.undo()
        assert user.scene == start


def test_the_window_exports_the_values_that_it_plays(user, choose_path):
    user.open("rounds")
    user.type("Play to", 3)
    path, start = choose_path("rounds.gif"), user.scene
    user.press("Export the animation")
    with Image.open(path) as gif:
        assert gif.n_frames == 4 and user.scene is start


def test_the_gallery_has_every_example_and_trying_one_brings_no_prompt_and_loses_nothing(user):
    assert [path for paths in example_groups().values() for path in paths] == list(examples().values())
    assert all(thumbnail_of(path).exists() for path in examples().values())
    user.drag(user.scene.blobs[0].centre, (-2, 1))
    tried = user.scene.blobs
    user.key(Key.Key_G, Keys.ControlModifier)
    button = user.control("Few samples", user.dialog(Gallery))
    button.setFocus()
    QTest.keyClick(button, Key.Key_Return)
    assert user.scene == load_scene("few-samples")
    user.window.menus.recent.aboutToShow.emit()
    (entry,) = [action for action in user.window.menus.recent.actions() if "tried" in action.text()]
    entry.trigger()
    assert user.scene.blobs == tried and user.document.state.path is None


def test_the_method_panel_names_each_views_classifier_and_picking_one_sets_them_all(user):
    user.open("veto")
    method = user.workspace.method
    assert method.classifier.picker.value() is None and "Tree: tree" in method.classifiers.text()
    user.pick("Classifier", "qda", method)
    assert [view.classifier for view in user.scene.views] == [None] * 3 and not method.classifiers.isVisible()


def test_the_chip_grid_does_not_flip_when_a_class_is_added(user):
    user.open("matrix")
    chips = user.workspace.classes.chips
    user.pick("Label to edit", 1)
    user.act("add-class")
    assert (chips.rowCount(), chips.columnCount()) == (3, 4)


def test_slides_come_up_as_they_were_saved(user, choose_path):
    (folder := choose_path("talk")).mkdir()

    def save(number):
        choose_path(f"talk/{number}.json")
        user.act("save-as")

    user.wheel((1, 1), 3)
    user.click((-0.8, -1.6))
    zoom, pin = user.canvas.stage.cameras[0].wanted, user.canvas.stage.pin.place.tolist()
    save(1)
    user.act("curves")
    save(2)
    user.act("experiment")
    experiment = user.workspace.experiment
    for number, page in ((3, experiment.ranking), (4, experiment.sweep)):
        experiment.setCurrentWidget(page)
        user.type("Repeats", 2, page)
        user.press("Run", page)
        wait(lambda page=page: page.finished)
        save(number)
    verdict, curves = experiment.ranking.verdict.text(), experiment.sweep.result
    assert not user.document.state.modified
    user.window.files.open("matrix")
    user.window.files.open(folder / "1.json")
    user.key(Key.Key_F5)
    workspace = user.workspace
    assert (user.canvas.stage.cameras[0].wanted, user.canvas.stage.pin.place.tolist()) == (zoom, pin)
    assert (workspace.heading.title.text(), workspace.heading.number.text()) == ("The product rule", "1 / 4")
    assert workspace.heading.key.accessibleDescription() == "A B C"
    assert not workspace.method.picker.isVisible() and workspace.method.name.isVisible()
    user.key(Key.Key_F)
    user.key(Key.Key_PageDown)
    assert workspace.mode == "curves"
    wait(lambda: workspace.curve_view.result)
    user.window.appearance.choose("dark")
    assert workspace.curve_view.charts[3].getAxis("left").autoSIPrefixScale == 1  # or 0.02 reads 20
    user.key(Key.Key_PageDown)
    assert experiment.ranking.verdict.isVisible() and experiment.ranking.verdict.text() == verdict
    assert not experiment.ranking.start.isVisible() and not experiment.ranking.stale.isVisible()
    user.key(Key.Key_PageDown)
    assert experiment.sweep.chart.isVisible() and experiment.sweep.result == curves
    for _ in range(3):
        user.key(Key.Key_PageUp)
    assert user.canvas.stage.cameras[0].wanted != zoom  # as it was left
    user.key(Key.Key_R)
    assert user.canvas.stage.cameras[0].wanted == zoom


@pytest.mark.parametrize("cells", [[(9 * k, 0) for k in range(11)], [(9 * k, 0) for k in range(40)], "three labels"])
def test_in_a_talk_no_score_is_blank_or_cut(user, cells):
    if cells == "three labels":
        cells = {(a, b, c): (40 * a + 20 * b + 10 * c, 0) for a in (0, 1) for b in (0, 1) for c in (0, 1)}
    user.open(design(cells, 0.3, count=20))
    user.press("Confusion matrix")
    user.window.workspace.set_presenting(True)
    user.window.appearance.set_projector(True)
    user.scored()
    scores = user.workspace.scores
    wait(lambda: scores.matrices.width() >= scores.matrices.minimumWidth())
    assert user.window.width() == 1280 and scores.grids.grids[0].cells[0][0] == "100.0%"
    for grids in (scores.grids, scores.matrices):
        image = pixels(grids.grab().toImage())
        grid, body = grids.bodies()[0]
        width, step = body.width() / len(grid.cells[0]), body.height() / len(grid.rows)
        for row, texts in enumerate(grid.cells):
            for column in (column for column, text in enumerate(texts) if text):
                left, top = body.left() + column * width, body.top() + row * step
                cell = image[round(top) + 1 : round(top + step) - 2, round(left) : round(left + width) - 1].sum(axis=2)
                assert cell.max() - cell.min() > 100 and cell[:, 0].max() - cell[:, 0].min() < 60


def test_compare_shows_axes_and_outlines_once(user):
    user.open("veto")
    assert [plot.cell.axes for plot in user.canvas.plots] == [
        (False, True),
        (False, False),
        (False, False),
        (True, True),
        (True, False),
        (True, False),
    ]
    assert [plot.has_handles(0) for plot in user.canvas.plots] == [True] + [False] * 5
    user.drag(user.scene.blobs[0].centre, (-3, 1), plot=4)
    assert user.scene.blobs[0].centre == pytest.approx((-3, 1), abs=0.05)


def test_the_export_dialog_offers_only_what_applies_and_keeps_the_figures_apart(user):
    user.open("cluster")
    user.act("figure")
    dialog = user.dialog(ExportDialog)

    def offered():
        return {
            name for name, field in dialog.figure_form.fields.items() if dialog.figure_form.rows.isRowVisible(field)
        }

    assert {"dpi", "x_limits", "scores"} <= offered() and "embed_rows" not in offered()
    dialog.tabs.setCurrentIndex(1)
    user.type("Panel 2", "The chain", dialog)
    dialog.tabs.setCurrentIndex(0)
    user.pick("Figure", "confusion", dialog)
    user.pick("Format", ".pdf", dialog)
    assert not {"dpi", "x_limits", "scores", "legend"} & offered() and not dialog.tabs.isTabVisible(2)
    user.type("Title", "Errors", dialog)
    assert (user.scene.charts.confusion.title, user.scene.figure.title) == ("Errors", "")
    assert (user.scene.charts.confusion.panel_titles, user.scene.figure.panel_titles) == ("", "\nThe chain")
    dialog.reject()


def test_the_player_is_still_behind_the_experiments_and_comes_back_to_play(user):
    user.open("noisy-views")
    start, player = user.scene, user.workspace.player
    user.key(Key.Key_3, Keys.ControlModifier)
    QTest.keyClick(user.workspace, Key.Key_Space)
    user.key(Key.Key_Period)
    assert user.workspace.mode == "experiment" and user.scene == start and not player.playing
    user.window.document.play_wanted.emit(player.track)
    assert player.isVisible() and player.playing


def test_the_player_takes_no_range_that_the_setting_would_refuse(user):
    user.open("noisy-views")
    user.type("Play from", "-5")
    user.type("Play to", "0.5")
    assert min(user.workspace.player.values) >= 0 and user.workspace.player.values[-1] == 0.5


def test_a_pinned_row_goes_when_the_row_does(user):
    rows = np.random.default_rng(0).normal(size=(30, 2)) + np.repeat([[0], [5]], 15, axis=0)
    scene = load_scene(pandas.DataFrame(rows, columns=["u", "v"]).assign(kind=np.repeat(["a", "b"], 15)))
    document = user.window.document
    document.open(State(scene, scene))
    user.settle()
    user.click(rows[3])
    assert document.as_shown().slide.pin.point == tuple(rows[3])
    document.edit("Reject", lambda scene: replace(scene, reject=0.6))
    assert document.as_shown().slide.pin
    user.act("fit-blobs")
    assert document.as_shown().slide.pin is None and user.workspace.probe.probe is None


def test_a_recovery_copy_has_no_result_that_an_edit_has_outdated(user, tmp_path):
    ranking = RankingResult(("Five draws",), ("Method", "Error"), (), ("Product wins",), "{}", ())
    scene = replace(load_scene("product-rule"), title="Mine", slide=Slide(ranking=ranking))
    user.window.document.open(State(scene, scene))
    user.act("redraw")
    recovery = user.window.recovery
    recovery.flush()
    copy = recovery.copies[user.window.document.state]
    wait(lambda: copy.written is user.scene)
    assert load_scene(copy.path) == replace(user.scene, slide=Slide())


def test_a_talk_asks_about_a_tried_example_of_which_no_copy_could_be_kept(user, monkeypatch):
    user.open("product-rule")
    presenter = user.window.presenter
    monkeypatch.setattr(presenter.files, "keep_tried", lambda *_: False)
    presenter.toggle()
    user.act("redraw")
    presenter.step(1)
    user.answering(Button.Cancel, presenter.stop)
    assert presenter.active
    user.answering(Button.Discard, presenter.stop)
    assert not presenter.active


def test_the_player_asks_once_before_values_that_make_a_large_job(user, monkeypatch):
    def warning(scene):
        return "Long." if scene.recipe.method.params["rounds"] > 1 else ""

    monkeypatch.setattr("classifuse.app.panels.player.showing_warning", warning)
    user.open("rounds")
    player, answers = user.workspace.player, [False, True]
    user.document.allows = lambda _: answers.pop(0)
    rounds = []
    for _ in range(3):
        player.step(1)
        rounds.append(user.scene.recipe.method.params["rounds"])
    assert rounds == [1, 2, 3] and not answers
