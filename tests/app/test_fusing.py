"""Saved outputs, exponents and curves in the window."""

import numpy as np
import pandas as pd
import pytest
from driving import MOVE, PRESS, RELEASE, send, wait
from helpers import design, recipe
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMessageBox

from classifuse.app.dialogs.table_import import ImportDialog
from classifuse.core.fitting import effort
from classifuse.core.scene.recipe import Focus


def test_dropped_files_are_joined_and_shown_as_log_odds(user, tmp_path):
    rng, ids = np.random.default_rng(0), pd.RangeIndex(100, 300, name="id")
    y = np.arange(200) % 2
    pd.DataFrame({"label": np.where(y, "yes", "no")}, ids).to_csv(tmp_path / "truth.csv")
    for name in ("left", "right"):
        chances = 1 / (1 + np.exp(2 - 4 * y + 2 * rng.normal(size=200)))
        pd.DataFrame({"probability": chances}, ids).sample(190, random_state=rng).to_csv(tmp_path / f"{name}.csv")
    user.drop(*(tmp_path / f"{name}.csv" for name in ("left", "truth", "right")))
    dialog = user.dialog(ImportDialog)
    wait(dialog.ok.isEnabled)
    assert "left.csv lacks 10 of the ids" in dialog.summary.text()
    dialog.ok.click()
    user.settle()
    assert sorted(user.canvas.stage.frames[0].titles) == ["left: log-odds of yes", "right: log-odds of yes"]
    assert "left" in user.scene.title and "right" in user.scene.title and "truth" not in user.scene.title
    assert user.scored().first_test.accuracy[0] > 0.85
    assert user.canvas.plots[0].drawing.picture.labels[[0, -1], [0, -1]].tolist() == [0, 1]


def test_the_plot_follows_the_class_in_question(user):
    user.open("models")
    user.pick("Class in question", Focus(0, 8))
    user.settle()
    assert user.canvas.stage.frames[0].titles[0] == "network: log-odds of 8"


def test_the_exponents_move_during_a_drag(user):
    user.open(design([(0, 0), (2, 2)], method=recipe("learned-product")))
    bars = user.control("Learned exponents")
    before = dict(bars.exponents)
    assert list(before) == ["v0", "v1", "All features"]
    user.drag((2, 2), (2, 0.2), release=False)
    user.settle()
    assert dict(bars.exponents) != pytest.approx(before, abs=0.02)
    user.mouse(RELEASE, (2, 0.2))
    user.pick("Method", "sum")
    user.settle()
    assert not bars.isVisible()


def drag_on_chart(user, name, *places):
    chart = user.control(name)
    chart.grab()  # its ranges are set as it is painted
    for kind, place in zip([PRESS, *[MOVE] * (len(places) - 1), RELEASE], [*places, places[-1]]):
        send(chart.viewport(), kind, chart.mapFromScene(chart.getViewBox().mapViewToScene(QPointF(*place))))
    user.settle()


def test_dragging_on_the_curves_moves_the_regions_and_blanks_the_doubtful_one(user):
    user.open(design([(0, 0), (1.5, 1)], count=200))
    user.act("curves")
    view = user.workspace.curve_view
    wait(lambda: view.worker.settled and view.result)
    user.settle()

    def share(position):
        return (user.canvas.plots[0].drawing.picture.labels == position).mean()

    before = share(1)
    drag_on_chart(user, "ROC", (0.2, 0.8), (0.4, 0.95), (0.6, 1))
    assert share(1) > before + 0.05 and user.steps == ["Move the threshold"]
    wait(lambda: user.scored() and user.workspace.scores.result[0] == user.scene)
    assert user.scored().first_test.recalls[0][0] == pytest.approx(0.4, abs=0.03)

    user.act("undo")
    wait(lambda: view.worker.settled)
    drag_on_chart(user, "Error against rejection", (0.1, 0.1), (0.4, 0.1))
    assert share(2) > 0.1
    wait(lambda: user.scored() and user.workspace.scores.result[0] == user.scene)
    assert user.scored().first_test.coverage[0] == pytest.approx(0.6, abs=0.03)
    assert "Answered" in user.workspace.scores.grids.accessibleDescription()

    user.tick("Rivals", "Median rule")
    wait(lambda: view.result and "Median rule" in [method.title for method in view.result[1].methods])


def test_a_large_job_is_asked_about_before_it_starts(user, monkeypatch):
    monkeypatch.setattr(effort, "LONG_SECONDS", 0.05)
    before = user.scene
    question = user.answering(QMessageBox.StandardButton.Cancel, lambda: user.pick("Classifier", "boosting"))
    assert "may take" in question and user.scene == before


def test_with_many_views_the_row_that_is_picked_is_the_one_used(user):
    user.open(design([[0] * 10, [0.8] * 10], count=20))
    user.act("experiment")
    page = user.workspace.experiment.ranking
    user.type("Repeats", 1)
    user.pick("Rank by", "auc")
    user.press("Run")
    wait(page.export.isEnabled)
    assert page.table.horizontalHeaderItem(1).text() == "AUC" and "more single views" in page.findings.toPlainText()
    page.table.selectRow(page.table.rowCount() - 1)
    user.press("Use this method")
    assert user.scene.recipe.method.name == "majority"


def test_a_method_taken_from_the_ranking_does_not_keep_the_last_ones_exponents(user):
    user.open(design([(0, 0), (1, 1)], count=20, method=recipe("learned-product")))
    bars = user.control("Learned exponents")
    user.act("experiment")
    page = user.workspace.experiment.ranking
    user.type("Repeats", 1)
    user.press("Run")
    wait(page.export.isEnabled)
    assert bars.isVisible()
    page.table.selectRow([row.cells[0] for row in page.result.rows].index("Sum rule"))
    user.press("Use this method")
    assert not bars.isVisible()
