"""Planes in the window: turning them, probing them, and laying them out."""

import numpy as np
import pytest
from driving import wait


def test_ticking_classes_turns_the_plane_gradually_and_can_be_undone(user):
    user.open("vowels")
    plot, before = user.canvas.plots[1], user.scene
    start, other = plot.spots, user.canvas.plots[0].spots
    user.tick("Classes to part", "vowel: ae")
    user.tick("Classes to part", "vowel: eh")
    wait(lambda: user.canvas.stage.turn and user.canvas.stage.turn.done > 0.1)
    midway, done, began = plot.spots, user.canvas.stage.turn.done, user.canvas.stage.turn.start[1]
    user.settle()
    assert done < 1 and np.abs(plot.spots - start).mean() > 20
    np.testing.assert_allclose(midway, began + done * (plot.spots - began), atol=0.1)
    np.testing.assert_allclose(user.canvas.plots[0].spots, other, atol=0.1)
    assert plot.mapping.frame.parted == (1, 4) and plot.drawing.picture.agreement > 0.9
    user.act("undo")
    user.act("undo")
    assert user.scene == before


def test_the_probe_has_the_real_row_on_a_marker_and_each_plots_own_coordinates(user):
    user.open("penguins")
    section, places = user.workspace.probe, user.canvas.stage.places[1]
    row = int(places[:, 0].argmax())
    user.hover(places[row], plot=1)
    wait(lambda: "truly" in section.features.accessibleDescription())
    np.testing.assert_array_equal(section.probe.point, user.scene.points.x.array[row])
    assert section.decision.text().startswith("({:.4g}, {:.4g})".format(*places[row]))

    empty = np.array(user.canvas.plots[1].mapping.extent[1::2]) - 0.1
    user.hover(empty, plot=1)
    wait(lambda: "Features assumed here" in section.features.accessibleDescription())
    assert section.decision.text().startswith("({:.4g}, {:.4g})".format(*empty))
    assert f"body_mass_g: {section.probe.point[3]:.5g}" in section.features.accessibleDescription()


def test_a_marker_of_a_wide_table_is_found_and_follows_the_mouse(user):
    user.open("digits")
    place = user.canvas.stage.places[0][row := int(user.canvas.stage.places[0][:, 0].argmax())]
    user.click(place)
    assert user.canvas.stage.pin.sample == row
    user.drag(place, place - 3)
    np.testing.assert_allclose(user.canvas.stage.places[0][row], place - 3)


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080), (1100, 1000)])
def test_the_data_fill_the_plots_of_matrix(windows, size):
    user = windows(size=size)
    user.open("matrix")
    boxes = [plot.geometry() for plot in user.canvas.plots]
    assert not boxes[0].intersects(boxes[1]) and all(map(user.canvas.rect().contains, boxes))
    for plot in user.canvas.plots:
        assert np.ptp(plot.spots, axis=0).prod() > 0.6 * plot.area.width() * plot.area.height()
    both = boxes[0].united(boxes[1])
    assert max(both.width() / user.canvas.width(), both.height() / user.canvas.height()) > 0.98
