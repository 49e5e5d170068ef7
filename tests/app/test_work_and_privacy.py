"""Nothing is lost or given away without a question, and nothing stale looks current."""

import io
import shutil
import threading

import numpy as np
import pytest
from driving import Key, wait
from helpers import DATA, as_table, design, recipe
from msgspec.structs import replace
from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from classifuse.app.dialogs.prompts import Button
from classifuse.app.dialogs.table_import import ImportDialog
from classifuse.app.panels import probe
from classifuse.core import load_scene, save_scene
from classifuse.core.export.plots import plots_figure
from classifuse.core.scene.contents import fit_blobs, keep_points
from classifuse.core.scene.file import FORMAT
from classifuse.core.scene.recipes import titles_of
from classifuse.core.scene.structure import delete_view

PENGUINS = DATA / "penguins.csv"


def choosing(user, answer, action):
    """Run an action that asks a question, and click the answer with this text. Returns the question."""
    asked, watch = [], QTimer(interval=5)

    def click():
        for box in user.window.findChildren(QMessageBox):
            if box.isVisible() and not asked:
                asked.append(box.text())
                next(button for button in box.buttons() if button.text().replace("&", "") == answer).click()

    watch.timeout.connect(click)
    watch.start()
    action()
    watch.stop()
    return asked[0]


def accept_import(user):
    dialog = user.dialog(ImportDialog)
    wait(dialog.ok.isEnabled)
    dialog.ok.click()
    user.settle()


def test_a_picture_holds_nothing_made_from_imported_rows_unless_asked_to():
    scene = replace(fit_blobs(load_scene(PENGUINS)), points=None)
    for embed_rows in (False, True):
        png = plots_figure(replace(scene, figure=replace(scene.figure, embed_rows=embed_rows)), "png")
        assert (FORMAT in Image.open(io.BytesIO(png)).text) == embed_rows


def test_a_script_holds_nothing_made_from_imported_rows(user, choose_path):
    user.document.edit("Import", lambda _: replace(fit_blobs(load_scene(PENGUINS)), points=None))
    QGuiApplication.clipboard().clear()
    choose_path("scene.json")
    user.answering(Button.Save, lambda: user.act("python"))
    wait(QGuiApplication.clipboard().text)
    script = QGuiApplication.clipboard().text()
    assert "load_scene" in script and f"{user.scene.blobs[0].centre[0]:.4f}"[:-1] not in script


def test_saving_a_model_that_holds_its_rows_says_so_first(user, choose_path):
    user.open(replace(load_scene(PENGUINS, labels=["species", "sex"]), recipe=recipe("separated", "knn")))
    path = choose_path("model.joblib")
    assert "training rows" in choosing(user, "Cancel", lambda: user.act("model")) and not path.exists()
    choosing(user, "Save it", lambda: user.act("model"))
    assert path.exists()


def test_a_table_pasted_in_a_talk_stays_with_its_undo_and_its_recovery_copy(user, tmp_path):
    user.key(Key.Key_F5)
    QGuiApplication.clipboard().setText(PENGUINS.read_text("utf-8"))
    user.window.files.paste()
    accept_import(user)
    user.act("add-label")
    pasted = user.scene
    user.key(Key.Key_PageDown)
    assert user.scene == load_scene("fact-1")
    wait(lambda: [load_scene(path) for path in (tmp_path / "recovery").glob("*.json")] == [pasted])
    assert "during the talk" in user.answering(Button.Cancel, lambda: user.key(Key.Key_Escape))
    user.key(Key.Key_PageUp)
    assert user.scene is pasted and len(user.steps) == 1


def test_edits_to_a_slide_are_asked_about_before_the_window_closes(user, choose_path):
    user.key(Key.Key_F5)
    user.key(Key.Key_B)
    user.click((0, 0))
    edited = user.scene
    user.key(Key.Key_PageDown)
    path = choose_path("kept.json")
    user.answering(Button.Save, user.window.close)
    assert load_scene(path) == edited


def test_a_second_window_asks_before_it_saves_over_the_firsts_work(windows, tmp_path):
    save_scene(load_scene("veto"), path := tmp_path / "scene.json")
    first, second = windows(), windows()
    for user, action in ((first, "redraw"), (second, "add-label")):
        user.window.files.open(path)
        user.act(action)
    first.act("save")
    assert "another window" in choosing(second, "Cancel", lambda: second.act("save"))
    assert load_scene(path) == first.scene and second.document.state.modified
    choosing(second, "Replace it", lambda: second.act("save"))
    assert load_scene(path) == second.scene


@pytest.mark.parametrize("action", ["scores", "predictions", "save"])
def test_the_imported_file_is_never_written_over(user, choose_path, action):
    path = shutil.copy(PENGUINS, choose_path("table.csv"))
    user.drop(path)
    accept_import(user)
    user.act(action)
    assert "is an input" in user.message() and path.read_bytes() == PENGUINS.read_bytes()


def test_a_draft_left_by_a_kill_during_an_autosave_is_removed(windows, tmp_path):
    (folder := tmp_path / "recovery").mkdir()
    save_scene(load_scene("penguins"), folder / "1-a.json")
    for draft in (".1-a.0f.tmp", ".2-b.0f.tmp"):
        shutil.copy(PENGUINS, folder / draft)
    windows().press("Discard")
    assert not list(folder.iterdir())


def test_the_probe_is_marked_while_it_shows_an_earlier_method(user, monkeypatch):
    section, release, work = user.workspace.probe, threading.Event(), probe.worked_decision
    user.click((0, 0))
    wait(lambda: section.working)
    monkeypatch.setattr(probe, "worked_decision", lambda *arguments: release.wait(30) and work(*arguments))
    user.pick("Classifier", "knn", user.workspace.method)
    wait(lambda: not section.decision.isEnabled())
    assert section.notes.text() == "Working…"
    release.set()
    wait(section.decision.isEnabled)


def ranked(user):
    user.act("experiment")
    page = user.workspace.experiment.ranking
    user.type("Repeats", 1)
    user.press("Run")
    wait(page.export.isEnabled)
    return page


def test_a_ranking_is_marked_stale_by_true_parameters_but_not_by_one_of_its_own_methods(user):
    page = ranked(user)
    user.document.edit("Change", lambda scene: replace(scene, recipe=page.result.rows[2].recipe))
    assert not page.stale.isVisible()
    flipped = replace(user.scene.recipe, true_parameters=not user.scene.recipe.true_parameters)
    user.document.edit("Change", lambda scene: replace(scene, recipe=flipped))
    assert page.stale.isVisible()


def test_a_stale_rankings_row_still_means_the_same_view(user):
    user.open(design([(0, 0, 0), (1, 2, 3)]))
    page = ranked(user)
    user.document.edit("Delete", lambda scene: delete_view(scene, 0))
    page.table.setCurrentCell([row.cells[0] for row in page.result.rows].index("Single view, v1"), 0)
    user.press("Use this method")
    assert titles_of(user.scene, [user.scene.recipe]) == ["Single view, v1"]


def test_a_saved_ranking_exports_and_hands_over_a_method_as_a_fresh_one_does(user, choose_path):
    scene = as_table(design([(0, 0), (1, 1)], count=120))
    user.open(keep_points(scene, np.arange(240) < 140))  # skewed, so that it is ranked with equal priors
    page = ranked(user)

    def exports(name):
        files = []
        for suffix in (".csv", ".json", ".tex", ".md"):
            path = choose_path(name + suffix)
            user.press("Export the results", page)
            wait(path.exists)
            files.append(path.read_bytes())
        return files

    fresh, path = exports("fresh"), choose_path("ranked.json")
    user.act("save-as")
    user.window.files.open("matrix")
    assert page.result is None
    user.window.files.open(path)
    assert exports("saved") == fresh and not page.worker.busy
    page.table.selectRow([row.cells[0] for row in page.result.rows].index("Sum rule"))
    user.press("Use this method")
    assert (user.scene.recipe.method.name, user.scene.labels[0].priors) == ("sum", "equal")
    assert not page.stale.isVisible()


def test_a_ranking_fits_its_width_and_a_rows_tip_has_the_columns_that_gave_way(user):
    user.open("vowels")
    user.window.resize(1100, 720)
    table = ranked(user).table
    last = table.columnCount() - 1
    assert table.horizontalHeader().length() == table.viewport().width() and table.isColumnHidden(last)
    assert not table.isColumnHidden(3) and f"Log loss {table.item(0, last).text()}" in table.item(0, 0).toolTip()
    user.window.resize(1900, 720)
    wait(lambda: not table.isColumnHidden(last))


def test_a_ranking_whose_own_method_is_still_to_come_is_not_stale(user):
    page = ranked(user)
    rows = tuple(row for row in page.result.rows if row.recipe != user.scene.recipe)
    page.show_result(replace(page.result, rows=rows))
    user.document.edit("Change", lambda scene: replace(scene, caption="Other words"))
    assert not page.stale.isVisible() and page.finished
