import io
import os
import shutil
import subprocess
import sys
import textwrap

import joblib
import numpy as np
import pandas as pd
import pytest
from driving import MOVE, Key, Keys, pixels, wait
from helpers import DATA, design, predict
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from classifuse.app.dialogs.export import ExportDialog
from classifuse.app.dialogs.table_import import ImportDialog
from classifuse.core import load_scene, save_scene
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.structure import new_scene

Button = QMessageBox.StandardButton


def ready(user):
    dialog = user.dialog(ImportDialog)
    wait(lambda: not dialog.worker.busy)
    return dialog


def test_dropping_penguins_finds_the_species_and_a_second_label_can_be_added(user):
    user.drop(DATA / "penguins.csv")
    dialog = ready(user)
    assert dialog.grid.roles == ["label", *["feature"] * 6, "ignore"]
    user.pick("Role of sex", "label", dialog)
    assert "11 rows left out" in ready(user).summary.text() and dialog.grid.model().index(2, 2).data() == "39.1"
    for name in ("island", "flipper_length_mm", "body_mass_g"):
        user.pick(f"Role of {name}", "ignore", dialog)
    ready(user).ok.click()
    user.settle()
    assert [user.fill(place) for place in ((34, 20.5), (56, 21), (54, 13.5))] == ["Adelie", "Chinstrap", "Gentoo"]
    assert [user.fill(place, 1) for place in ((33.5, 14), (57, 21.3))] == ["female", "male"]


def test_the_import_dialog_asks_what_is_ambiguous_and_can_read_the_file_another_way(user, tmp_path):
    rows = "".join(f"{n}.5;{n % 7}.25;{n % 3}.5;{name}\n" for n, name in enumerate(["Männlich", "männlich", "f"] * 9))
    (tmp_path / "t.txt").write_bytes(("a;b;c;sex\n" + rows).encode("cp1252"))
    user.drop(tmp_path / "t.txt")
    dialog = ready(user)
    assert "differ only in case" in dialog.problem.text() and not dialog.ok.isEnabled()
    assert dialog.reading["separator"].currentText() == "semicolon"
    user.pick("Encoding", "utf-8", dialog)
    assert "cannot be read as utf-8" in ready(user).problem.text()
    user.pick("Encoding", "cp1252", dialog)
    ready(user)
    user.pick("Classes that differ only in case", "merge", dialog)
    dialog.grid.model().setData(dialog.grid.model().index(1, 1), "a")
    ready(user).ok.click()
    assert user.scene.labels[0].names == ("f", "Männlich") and [v.features for v in user.scene.views] == [(0, 1), (2,)]


def test_the_import_dialog_asks_for_the_label_and_then_leaves_out_its_copy(user, tmp_path):
    rows = "".join(f"{'ab'[n % 2]},{n}.5,{n % 3},{n % 7}.5,{'uvw'[n % 3]}\n" for n in range(30))
    (tmp_path / "t.csv").write_text("site,p,code,q,kind\n" + rows)
    user.drop(tmp_path / "t.csv")
    dialog = ready(user)
    assert "could be the label: “site”, “kind”" in dialog.problem.text() and not dialog.ok.isEnabled()
    user.pick("Role of kind", "label", dialog)
    wait(dialog.ok.isEnabled)
    assert dialog.grid.roles == ["feature", "feature", "ignore", "feature", "label"]


def sweep(view, first, last):
    """Drag the mouse from one item of a list or table to another."""
    start, end = (view.visualRect(view.model().index(*cell)).center() for cell in (first, last))
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=start)
    for place in (start + QPoint(0, 1), end):
        QTest.mouseMove(view.viewport(), place)
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=end)


def test_a_drag_and_a_click_group_features_in_the_import_dialog_and_afterwards(user):
    user.drop(DATA / "penguins.csv")
    dialog = ready(user)
    sweep(dialog.grid, (3, 2), (3, 3))
    user.press("Group into a view", dialog)
    ready(user).ok.click()
    user.settle()
    assert [view.features for view in user.scene.views] == [(0, 1, 2), (3, 4), (5,), (6,), (7, 8)]
    user.press("Views")
    sweep(user.control("Features of the view"), (4, 0), (5, 0))
    user.press("Group")
    assert [view.features for view in user.scene.views] == [(0, 1, 2), (3,), (6,), (7, 8), (4, 5)]
    assert user.scene.views[-1].name == "bill_depth_mm + flipper_length_mm"


def test_a_pasted_table_counts_as_unsaved(user):
    QGuiApplication.clipboard().setText((DATA / "penguins.csv").read_text("utf-8").replace(",", "\t"))
    user.key(Key.Key_V, Keys.ControlModifier)
    ready(user).ok.click()
    assert user.scene.n_points == 344 and user.window.isWindowModified()


def test_a_bad_file_gives_a_message_and_leaves_the_scene(user, tmp_path):
    user.key(Key.Key_D)
    before = user.scene
    (tmp_path / "cut.json").write_text('{"format": "classifuse-scene", "version": 1, "sce')
    user.drop(tmp_path / "cut.json")
    assert "cut.json is damaged" in user.message()
    (tmp_path / "big.csv").write_text("x,y,k\n" + "1,2,a\n" * 2_000_001)
    user.drop(tmp_path / "big.csv")
    assert "limit is 2,000,000" in ready(user).problem.text()
    user.dialog(ImportDialog).reject()
    assert user.scene is before and len(user.steps) == 1


def test_save_open_recent_and_the_prompt_before_discarding(user, choose_path):
    user.type("Class name", "Mine")
    edited = user.scene
    assert "Save the changes" in user.answering(Button.Cancel, lambda: user.act("new"))
    user.answering(Button.Cancel, user.window.close)
    choose_path(None)
    user.answering(Button.Save, lambda: user.window.files.open("matrix"))
    assert user.scene is edited and user.window.isVisible()
    path = choose_path("mine.json")
    user.answering(Button.Save, lambda: user.act("new"))
    assert load_scene(path) == edited and not user.scene.blobs
    user.window.menus.recent.aboutToShow.emit()
    user.window.menus.recent.actions()[0].trigger()
    assert user.scene == edited and not user.window.isWindowModified()
    user.key(Key.Key_D)
    user.key(Key.Key_S, Keys.ControlModifier)
    other = choose_path("other.json")
    user.key(Key.Key_S, Keys.ControlModifier | Keys.ShiftModifier)
    assert load_scene(path) == load_scene(other) == user.scene != edited
    user.key(Key.Key_D)
    user.answering(Button.Discard, lambda: user.act("open"))
    assert user.scene == load_scene(other)


def test_a_failed_save_says_why_and_keeps_the_work(user, choose_path):
    user.key(Key.Key_D)
    choose_path("no such folder/a.json")
    user.act("save")
    assert "No such file" in user.message() and user.window.isWindowModified()


def test_an_empty_scene_saves_reopens_and_comes_to_life(user, tmp_path):
    save_scene(new_scene(2), tmp_path / "empty.json")
    user.drop(tmp_path / "empty.json")
    user.key(Key.Key_B)
    user.click((-2, 0))
    user.settle()
    assert "Only one class" in user.canvas.plots[0].drawing.picture.problem
    user.workspace.classes.choose_class(0, 1)
    user.click((2, 0))
    user.settle()
    assert user.fill((3, 0)) == "B"


def export(user, path, **style):
    user.key(Key.Key_E, Keys.ControlModifier)
    dialog = user.dialog(ExportDialog)
    for name, value in style.items():
        user.type(name, value, dialog)
    user.press("Save", dialog)
    wait(lambda: dialog.status.text().startswith("Saved") or (path.exists() and not dialog.worker.busy))
    dialog.reject()
    return path.read_bytes()


def test_an_export_is_never_stale_has_the_chosen_size_and_reopens(user, choose_path):
    first = export(user, choose_path("a.png"), **{"Size in pixels": "640x500"})
    styled = user.scene
    user.drag(styled.blobs[0].centre, (1, 1))
    user.act("undo")
    assert export(user, choose_path("b.png")) == first
    assert Image.open(io.BytesIO(first)).size == (640, 500)
    user.open("matrix")
    user.drop(choose_path("b.png"))
    assert user.scene == styled and user.document.state.path is None


def test_the_copied_figure_matches_the_screen(user):
    user.open(design([(0, 0), (3, 1), (1, 4)], 0.4))
    for layer in ("strips", "samples", "blobs"):
        user.act(f"layer-{layer}")
    user.wheel((1, 1), 3)
    user.settle()
    QGuiApplication.clipboard().clear()
    user.act("copy-figure")
    wait(lambda: not QGuiApplication.clipboard().image().isNull())
    figure, screen = pixels(QGuiApplication.clipboard().image()), pixels(user.canvas.plots[0].drawing.image)
    tinted = np.ptp(figure, axis=2) > 8
    rows, columns = (np.flatnonzero(tinted.mean(axis=axis) > 0.4) for axis in (1, 0))
    figure = figure[rows[0] : rows[-1], columns[0] : columns[-1]]
    small = [np.array(Image.fromarray(image.astype("uint8")).resize((50, 40)), float) for image in (figure, screen)]
    assert np.abs(small[0] - small[1]).mean() < 1.5


def test_data_the_model_and_its_code_leave_the_window(user, choose_path, capsys):
    user.window.files.open("penguins")
    for name in ("samples", "predictions", "scores", "model"):
        path = choose_path(f"{name}.joblib" if name == "model" else f"{name}.csv")
        user.act(name)
        wait(path.exists)
    rows, scores = pd.read_csv(path.with_name("predictions.csv")), pd.read_csv(path.with_name("scores.csv"))
    assert len(pd.read_csv(path.with_name("samples.csv"))) == 333
    assert scores["accuracy(sex)"][0] == pytest.approx(user.scored().tests[0].accuracy[1], abs=1e-6)
    assert (rows["predicted sex"] == rows["sex"]).mean() == pytest.approx(scores["accuracy(sex)"][0], abs=1e-6)
    expected = np.array(user.scene.labels[1].names)[predict(user.scene, samples(user.scene).x).labels[:, 1]]
    assert (joblib.load(path).predict(rows)[:, 1] == expected).all()
    QGuiApplication.clipboard().clear()
    user.act("python")
    wait(QGuiApplication.clipboard().text)
    exec(QGuiApplication.clipboard().text(), names := {})
    assert (names["model"].predict(names["X"])[:, 1] == expected).all()


def test_presenting_steps_without_prompts_and_gives_unsaved_work_back(user):
    user.type("Class name", "Mine")
    mine, line = user.scene, user.window.appearance.theme.look.line
    user.key(Key.Key_F5)
    assert (
        user.window.isFullScreen()
        and not user.workspace.left.isVisible()
        and user.window.appearance.theme.look.line > 2 * line
    )
    user.key(Key.Key_F4)
    assert user.workspace.inspector.isVisible()
    user.key(Key.Key_PageDown)
    user.key(Key.Key_D)
    user.key(Key.Key_R)
    assert user.scene == load_scene("fact-1")
    assert [state.scene for state in user.window.presenter.unsaved()] == [mine]
    user.key(Key.Key_Escape)
    assert user.scene is mine and user.steps == ["Rename class A"] and not user.window.isFullScreen()


def test_a_folder_of_scenes_can_be_presented(user, choose_path):
    (folder := choose_path("talk")).mkdir()
    save_scene(load_scene("matrix"), folder / "2.json")
    save_scene(load_scene("veto"), folder / "10.json")
    (folder / "3.json").write_text("{")
    user.act("present-folder")
    assert user.scene == load_scene("matrix")
    for _ in range(2):
        user.key(Key.Key_PageDown)
    assert user.scene == load_scene("veto") and "3.json" in user.window.statusBar().currentMessage()


def test_the_layout_is_remembered(windows):
    first = windows(size=(780, 600))
    first.press("Selection")
    first.act("dark")
    first.window.close()
    second = windows(size=None).window
    assert (second.height(), second.appearance.theme.dark, second.workspace.inspector.content.isHidden()) == (
        600,
        True,
        True,
    )


def recovery_files(tmp_path):
    return list((tmp_path / "recovery").glob("*.json"))


def test_two_windows_do_not_disturb_each_others_recovery(windows, tmp_path):
    first = windows()
    first.act("redraw")
    wait(lambda: recovery_files(tmp_path))
    second = windows()
    assert not second.window.workspace.banner.isVisible()
    second.window.close()
    assert [load_scene(path) for path in recovery_files(tmp_path)] == [first.scene]
    first.act("undo")
    wait(lambda: not recovery_files(tmp_path))


def test_a_drag_is_copied_for_recovery_once_it_rests_and_not_at_every_step(user, tmp_path):
    recovery = user.window.recovery

    def is_copied():  # without opening the file, which on Windows would stop it being replaced
        return [copy.written for copy in recovery.copies.values()] == [user.scene]

    user.drag(user.scene.blobs[0].centre, (-3, 2), release=False)
    wait(lambda: is_copied() and not recovery._due.isActive())
    user.mouse(MOVE, (-1, 1))
    assert not is_copied() and not recovery._due.isActive()
    wait(is_copied)
    assert [load_scene(path) for path in recovery_files(tmp_path)] == [user.scene]


def run_app(code, tmp_path, timeout=60):
    """Starts the real program, and runs `code` with its `window`."""
    script = f"""
import os, signal, sys, time
from PySide6.QtCore import QTimer
from classifuse.app import cli, window as module
show = module.Window.show
def act(window):
{textwrap.indent(textwrap.dedent(code), "    ")}
module.Window.show = lambda self: (show(self), QTimer.singleShot(0, lambda: act(self)))
sys.exit(cli.main([]))
"""
    settings = {"XDG_DATA_HOME": str(tmp_path / "data"), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    return subprocess.run(
        [sys.executable, "-c", script], env=os.environ | settings, capture_output=True, timeout=timeout
    )


@pytest.mark.skipif(sys.platform != "linux", reason="relies on XDG folders")
def test_after_a_kill_the_next_start_offers_the_scene_back(windows, tmp_path):
    code = """
        window.menus.actions["add-label"].trigger()
        window.recovery.worker.finished.connect(lambda: os.kill(os.getpid(), getattr(signal, "SIGKILL", 9)))
    """
    assert run_app(code, tmp_path).returncode == -9
    shutil.copytree(next((tmp_path / "data").rglob("recovery")), tmp_path / "recovery")
    user = windows()
    user.press("Restore")
    assert len(user.scene.labels) == 2 and user.window.isWindowModified() and not user.workspace.banner.isVisible()
    assert recovery_files(tmp_path) == [copy.path for copy in user.window.recovery.copies.values()] != []


def test_closing_during_a_job_that_cannot_be_interrupted_exits_cleanly(tmp_path):
    code = """
        window.workspace.scores.worker.submit(lambda: time.sleep(600))
        QTimer.singleShot(0, window.close)
    """
    finished = run_app(code, tmp_path, timeout=30)
    assert finished.returncode == 0 and b"Traceback" not in finished.stderr


def test_the_import_preview_shows_a_small_numbers_exponent(user, tmp_path):
    (tmp_path / "t.csv").write_text("p,q,class\n" + "".join(f"1.8413271008312e-05,{n}.5,{n % 2}\n" for n in range(20)))
    user.drop(tmp_path / "t.csv")
    dialog = ready(user)
    preview = dialog.grid.model()
    assert [preview.index(2, column).data() for column in range(3)] == ["1.8413e-05", "0.5", "0"]
    dialog.reject()
