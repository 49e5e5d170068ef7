import math

import numpy as np
import pytest
from driving import MOVE, RELEASE, Key, Keys, Mouse, wait
from helpers import design, recipe
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from classifuse.core.scene import contents
from classifuse.core.scene.plane import frames

PAIR = design([(-2, 0), (2, 0)], 0.5)


def centres(user):
    return np.array([blob.centre for blob in user.scene.blobs])


def test_it_opens_on_a_live_example(user):
    assert [user.fill(place) for place in ((-3, -2), (2.8, -2.5), (0, 2.8))] == ["A", "B", "C"]
    area = user.canvas.plots[0].area
    drawing = user.canvas.plots[0].drawing
    painted = user.canvas.plots[0].mapping.rectangle(drawing.extent)
    assert painted.contains(area) and painted.size() == drawing.image.size()
    assert user.scored().tests[0].accuracy[0] > 0.9


def test_regions_follow_during_a_drag_which_is_one_undo_step(user):
    user.open(PAIR)
    assert user.fill((0.8, 2)) == "s1"
    user.drag((-2, 0), (0.8, 1.8), release=False)
    user.settle()
    assert user.fill((0.8, 2.3)) == "s0"
    user.mouse(RELEASE, (0.8, 1.8))
    np.testing.assert_allclose(centres(user), [(0.8, 1.8), (2, 0)], atol=1e-9)
    assert user.steps == ["Move blob s0"]
    user.key(Key.Key_Z, Keys.ControlModifier)
    user.settle()
    assert user.scene == PAIR and user.fill((0.8, 2)) == "s1"
    user.key(Key.Key_Z, Keys.ControlModifier | Keys.ShiftModifier)
    np.testing.assert_allclose(centres(user)[0], (0.8, 1.8))


def test_escape_or_undo_during_a_drag_ends_it(user):
    for key in ((Key.Key_Escape,), (Key.Key_Z, Keys.ControlModifier)):
        user.open(PAIR)
        user.drag((-2, 0), (0, 1), release=False)
        user.key(*key)
        user.mouse(MOVE, (1, 1))
        user.mouse(RELEASE, (1, 1))
        assert user.scene == PAIR and not user.steps


def test_handles_show_that_they_can_be_grabbed_and_stretch_and_tilt(user):
    user.open(PAIR)
    user.hover((-1, 0))
    assert user.canvas.plots[0].cursor().shape() == Qt.CursorShape.SizeAllCursor
    user.drag((-1, 0), (-0.4, 0.01))
    np.testing.assert_allclose(user.scene.blobs[0].covariance.array, np.diag([0.64, 0.25]), atol=1e-3)
    user.drag((-0.4, 0), (-1, 1))
    np.testing.assert_allclose(
        contents.ellipse_of(user.scene.blobs[0].covariance.array, 0.7), (0.5**0.5, 0.5, math.pi / 4), atol=1e-3
    )
    assert user.steps == ["Reshape blob s0"] * 2
    wait(lambda: user.control("Tilt").value() == pytest.approx(45, abs=0.1))


def test_a_chip_dropped_on_the_plot_is_a_blob_and_one_dropped_elsewhere_is_nothing(user):
    user.act("new")
    user.settle()
    assert "no samples" in user.canvas.plots[0].drawing.picture.problem
    user.carry_chip(0, 0, (-2, 1))
    user.carry_chip(2, 0, (2, -1))
    user.carry_chip(1, 0, QPointF(-99, 50))
    user.settle()
    np.testing.assert_allclose(centres(user), [(-2, 1), (2, -1)], atol=0.02)
    assert user.steps == ["Add blob A", "Add blob C"]
    assert (user.fill((-3, 3)), user.fill((3, -3))) == ("A", "C")


def test_with_two_labels_chips_are_pairs_and_the_plots_are_linked(user):
    user.open("matrix")
    user.carry_chip(0, 2, (1.5, -2), plot=1)
    assert user.scene.cell_name(user.scene.blobs[-1].classes) == "A, 3"
    before = user.canvas.plots[1].mapping.extent
    user.wheel((0, 0), 2)
    user.drag((-1.7, 1.5), (-0.7, 1.5))
    user.settle()
    first, second = (plot.drawing.picture.viewport.extent for plot in user.canvas.plots)
    assert first == second and second[0] == pytest.approx(before[0] * 0.85**2 - 1)
    user.key(Key.Key_F)
    assert user.canvas.plots[1].mapping.extent != second


def test_a_whole_row_or_column_moves_together(user):
    user.open("matrix")
    start = centres(user)
    user.drag((0, 0), (0, 0.5), plot=1, keys=Keys.ControlModifier)
    np.testing.assert_allclose((centres(user) - start)[:, 1], [0, 0.5, 0] * 3, atol=1e-9)
    header = user.workspace.classes.chips.verticalHeader()
    QTest.mouseClick(header.viewport(), Mouse.LeftButton, pos=header.rect().topLeft() + header.rect().center() / 4)
    user.drag(start[0], start[0] - (0.5, 0))
    np.testing.assert_allclose((centres(user) - start)[:, 0], [-0.5] * 3 + [0] * 6, atol=1e-9)


def test_the_brush_paints_within_its_radius_and_the_eraser_removes(user):
    user.act("new")
    user.key(Key.Key_B)
    user.wheel((0, 0), 2)
    radius = user.canvas.stage.brush / user.canvas.plots[0].mapping.scale[0]
    user.drag((-3, 0), (3, 0))
    x = user.scene.points.x.array
    assert 0.7 * radius < np.abs(x[:, 1]).max() <= radius and np.ptp(x[:, 0]) > 5
    user.key(Key.Key_E)
    user.drag((-3, 0), (0, 0))
    left = user.scene.points.x.array
    assert 0 < len(left) < len(x) and (left[:, 0] < -0.1).sum() < 0.15 * (x[:, 0] < 0).sum()
    assert user.steps == ["Paint A", "Erase"]


def test_several_things_can_be_selected_moved_nudged_relabelled_and_deleted(user):
    user.open(contents.add_points(PAIR, np.array([[-1.0, 1.5], [0, 1.5], [3, 1.5]]), (0,)))
    user.drag((-2.5, -0.3), (0.5, 2), keys=Keys.ShiftModifier)
    assert (user.document.selection.blobs, user.document.selection.points.array.tolist()) == ({0}, [0, 1])
    user.click((-1, 1.5), keys=Keys.ShiftModifier)
    user.drag((0, 1.5), (0, 2))
    np.testing.assert_allclose(user.scene.points.x.array[:, 1], [1.5, 2, 1.5])
    for _ in range(3):
        user.key(Key.Key_Right, Keys.ShiftModifier)
    np.testing.assert_allclose(centres(user)[0], (-2 + 60 / user.canvas.plots[0].mapping.scale[0], 0.5))
    user.pick("Class 1", 1)
    assert user.scene.points.classes.array[:, 0].tolist() == [0, 1, 0] and user.scene.blobs[0].classes == (1,)
    user.canvas.setFocus()
    user.key(Key.Key_Delete)
    assert (len(user.scene.blobs), user.scene.n_points, len(user.steps)) == (1, 2, 4)


def test_a_stray_drag_does_not_move_imported_rows(user):
    user.open("penguins")
    row = user.scene.points.x.array[0, :2]
    user.drag(row, row + 1)
    assert not user.steps


def test_clear_reaches_what_is_off_screen(user):
    user.act("new")
    user.document.edit("Add", lambda scene: contents.add_points(scene, np.array([[0.0, 0], [40, 40]]), (0,)))
    user.act("clear")
    assert user.scene.points is None
    user.act("undo")
    assert user.scene.n_points == 2


def test_the_right_button_offers_a_menu_for_what_is_under_it(user):
    user.open(PAIR)
    user.click((2, 0), button=Mouse.RightButton)
    assert user.window.menus.context.isVisible()
    user.window.menus.context.close()
    user.act("duplicate")
    assert [blob.classes for blob in user.scene.blobs] == [(0,), (1,), (1,)] and user.document.selection.blobs == {2}


def test_the_keyboard_alone_can_design_a_scene_and_work_a_decision(user):
    user.key(Key.Key_N, Keys.ControlModifier)
    chips = user.workspace.classes.chips
    chips.setFocus()
    for key in (Key.Key_Return, Key.Key_Down, Key.Key_Return):
        user.key(key)
    user.key(Key.Key_N)
    for _ in range(9):
        user.key(Key.Key_Left, Keys.ShiftModifier)
    assert centres(user)[0, 0] < -2 and centres(user)[1, 0] == 0
    user.key(Key.Key_P)
    wait(lambda: user.workspace.probe.working)
    assert user.workspace.probe.working.decision == "B"
    for _ in range(9):
        user.key(Key.Key_Left, Keys.ShiftModifier)
    wait(lambda: user.workspace.probe.working.decision == "A")


def test_the_probe_follows_the_cursor_until_it_is_pinned(user):
    user.open("matrix")
    probe = user.workspace.probe
    user.hover((-1.6, -0.5))
    wait(lambda: probe.working)
    assert probe.working.decision == "s: A; c: 1" and "Inconsistency" in probe.notes.text()
    P, Q, p, q = (sheet.values for sheet in probe.working.tables)
    np.testing.assert_allclose([q @ P.T, p @ Q.T], [p, q], atol=1e-12)
    user.click((1.9, 2.2))
    user.hover((-1.6, -0.5))
    wait(lambda: probe.working.decision == "s: C; c: 3")
    user.key(Key.Key_Escape)
    assert user.canvas.stage.pin is None


def test_the_point_in_one_plot_moves_the_slice_of_the_other(user):
    user.open("fact-3")
    before = [plot.drawing.picture.labels for plot in user.canvas.plots]
    user.drag(frames(user.scene)[0].through[2:], (2, 2), plot=2)
    user.settle()
    np.testing.assert_allclose(user.scene.plane.through[2:], (2, 2))
    assert [(plot.drawing.picture.labels != old).mean() > 0.02 for plot, old in zip(user.canvas.plots, before)] == [
        True,
        True,
        False,
        False,
    ]
    user.drag(user.scene.blobs[0].centre[2:], (2.5, -2), plot=2)
    np.testing.assert_allclose(user.scene.blobs[0].centre, (-1.3, -0.6, 2.5, -2))


def test_a_plot_with_wild_units_is_readable_and_draggable(user):
    user.open(design([(0, 0), (2e6, 3)], np.array([1e5, 0.5]), method=recipe("product", "qda")))
    assert (user.fill((0, 1.5)), user.fill((2e6, 1))) == ("s0", "s1")
    user.drag((2e5, 0), (4e5, 0))
    np.testing.assert_allclose(np.sqrt(user.scene.blobs[0].covariance.array.diagonal()), (2e5, 0.5), rtol=1e-6)


def test_nine_classes_have_nine_fills(user):
    places = [(k % 3 * 2, k // 3 * 2) for k in range(9)]
    user.open(design(places, 0.15))
    assert [user.fill(np.add(place, 0.35)) for place in places] == [f"s{k}" for k in range(9)]


def test_a_blob_is_grabbed_where_it_is_after_a_zoom(user):
    user.open(PAIR)
    user.wheel((0, 1), -3)
    user.settle()
    user.drag((2, 0), (2, 1))
    np.testing.assert_allclose(centres(user), [(-2, 0), (2, 1)], atol=0.02)
    assert abs(user.canvas.plots[0].shapes[0].centre - complex(*user.spot((-2, 0)).toTuple())) < 1e-6


def test_a_painted_point_takes_true_parameters_out_of_the_panels_titles(user):
    user.open(design([(-2, 0), (2, 0)], method=recipe("product", true=True), comparing=True))
    assert "true parameters" in user.canvas.plots[0].panel.title
    user.document.edit("Paint", lambda scene: contents.add_points(scene, np.zeros((1, 2)), (0,)))
    assert "true parameters" not in user.canvas.plots[0].panel.title
