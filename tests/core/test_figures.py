import io
import re
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from helpers import design, recipe
from msgspec.structs import replace
from PIL import Image
from scipy.ndimage import binary_erosion, center_of_mass

from classifuse.core import ClassifuseError, decision_map, load_scene
from classifuse.core.base.blocks import Block, IntBlock
from classifuse.core.display.look import LIGHT
from classifuse.core.display.panels import panels_of
from classifuse.core.display.picture import compute_pictures
from classifuse.core.display.probe import worked_decision
from classifuse.core.evaluation.engine import score
from classifuse.core.evaluation.protocol import plan
from classifuse.core.evaluation.sweep import sweep
from classifuse.core.export.charts import confusion_figure, sweep_figure
from classifuse.core.export.plots import plots_figure
from classifuse.core.regions.grid import Viewport
from classifuse.core.scene import contents
from classifuse.core.scene.file import decode_png
from classifuse.core.scene.markers import markers_of
from classifuse.core.scene.scene import Plane, Points
from classifuse.core.scene.structure import change_class, change_view, rename_feature

EXTENT = (-3.0, 3.0, -2.0, 2.5)
BARE = dict.fromkeys(["shading", "samples", "blobs", "strips", "bayes", "ties", "elsewhere", "experts"], False)


def styled(scene, layers=None, **style):
    return replace(
        scene, layers=replace(scene.layers, **layers or {}), figure=replace(scene.figure, **{"dpi": 110, **style})
    )


def pixels(content, kind):
    """RGB rows, from renderers that have nothing to do with matplotlib."""
    if kind == "pdf":
        with pypdfium2.PdfDocument(content) as document:
            return np.array(document[0].render(scale=1.6).to_pil().convert("RGB")).astype(int)
    if kind == "svg":
        import resvg_py

        content = resvg_py.svg_to_bytes(content.decode(), width=720, background="#fff", skip_system_fonts=True, dpi=96)
    return np.array(Image.open(io.BytesIO(content)).convert("RGB")).astype(int)


def fills_in(image, label):
    """Each pixel's class by its fill, or −1; cut to the box of the fills."""
    gaps = np.abs(image[:, :, None] - LIGHT.fills(label)).max(axis=3)
    classes = np.where(gaps.min(axis=2) <= 2, gaps.argmin(axis=2), -1)
    rows, columns = (np.flatnonzero((classes >= 0).sum(axis=axis) > 30) for axis in (1, 0))
    return classes[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], (rows[0], columns[0])


NINE = design([(k % 3 * 1.6 - 1.6, k // 3 * 1.3 - 1.1) for k in range(9)], 0.3)
SCENES = {
    "nine classes": NINE,
    "an island": design([(0, 0), (1, 1)], method=recipe("bayes"), covariances=[np.eye(2) * 4, np.eye(2) * 0.1]),
    "two labels": load_scene("matrix"),
    "a saturated vote": design([(-1, -1), (1, 1), (2, -1)], 0.02, method=recipe("vote")),
}


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
@pytest.mark.parametrize("name", SCENES)
def test_exports_agree_with_the_dense_map_away_from_boundaries(name, kind):
    scene = styled(SCENES[name], BARE, legend=False)
    image = pixels(plots_figure(scene, kind, [EXTENT]), kind)
    for index, label in enumerate(scene.labels):
        found = fills_in(image, label)[0]
        expected = decision_map(scene, *found.shape[::-1], EXTENT, dense=True).labels[index, ::-1]
        assert len(np.unique(expected)) == len(label.classes)
        for position in range(len(label.classes)):
            inside = binary_erosion(expected == position, iterations=4)
            assert inside.any() and (found[inside] == position).all()


def test_vector_shading_matches_the_png():
    scene = styled(load_scene("product-rule"), BARE | {"shading": True}, legend=False, dpi=115)
    png, pdf = (
        Image.fromarray(pixels(plots_figure(scene, k, [EXTENT]), k).astype("uint8")).resize((60, 45))
        for k in ("png", "pdf")
    )
    assert np.abs(np.array(png, float) - np.array(pdf)).mean() < 2


def test_an_svg_has_one_path_for_each_fill_real_text_a_font_and_no_bitmap():
    scene = design([(-1, -1), (1, -1), (-1, 1), (1, 1)], 0.3, method=recipe("bayes"))
    for layers in (BARE, {}):
        svg = plots_figure(styled(scene, layers), "svg").decode()
        assert len(re.findall('id="region-', svg)) == 4
        assert "<image" not in svg and "@font-face" in svg and ">x0</text>" in svg
    with pypdfium2.PdfDocument(pdf := plots_figure(scene, "pdf")) as document:
        assert "x0" in document[0].get_textpage().get_text_bounded()
    assert b"/FontFile2" in pdf and b"/Subtype /Image" not in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize("reverse", [False, True])
def test_a_point_keeps_its_place_in_the_second_plot_at_any_scale(reverse):
    cells = {(s, c): (4 * c - 9, 20 * s - 10) for s, c in np.ndindex(2, 2)}
    scene = change_class(
        contents.add_points(design(cells, 0.1), np.array([[2.0, -1.0]]), (0, 1)), 1, 1, colour="#ff0000"
    )
    for size in ("500x300", "2000x1200"):
        look = styled(
            scene, BARE | {"samples": True}, legend=False, pixels=size, x_reversed=reverse, y_reversed=reverse
        )
        image = pixels(plots_figure(look, "png", [EXTENT]), "png")
        area, corner = fills_in(image, scene.labels[1])
        place = (np.array(center_of_mass((image[..., 0] > 240) & (image[..., 1] < 90))) + 0.5 - corner) / area.shape
        assert f"{image.shape[1]}x{image.shape[0]}" == size and corner[1] > image.shape[1] / 2
        np.testing.assert_allclose(1 - place if reverse else place, [3.5 / 4.5, 5 / 6], atol=0.012)
        assert area.shape[1] / area.shape[0] == pytest.approx(6 / 4.5, rel=0.02)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.filterwarnings("ignore:Glyph .* missing")  # this machine may have no font for Japanese
def test_users_text_is_shown_as_typed():
    names = ["<b>a</b>", "$5 & $6", "_x", "=1+1", "Größe", "名詞"]
    scene = rename_feature(design([(k, k % 2) for k in range(6)], count=9), 0, r"$\alpha$")
    for class_id, name in enumerate(names):
        scene = change_class(scene, 0, class_id, name=name)
    assert {*names, r"$\alpha$", "50% of $x$"} <= set(texts(plots_figure(styled(scene, title="50% of $x$"), "svg")))
    assert set(names) <= set(texts(confusion_figure(scene, "svg")))


def test_the_style_is_applied():
    style = {"width": 100.0, "height": 50.8, "dpi": 254, "letters": True, "x_title": "Across", "x_limits": "10 30"}
    scene = styled(
        replace(load_scene("penguins"), plane=Plane()), transparent=True, greyscale=True, font_size=6.0, **style
    )
    image = Image.open(io.BytesIO(plots_figure(scene, "png")))
    assert (image.size, round(image.info["dpi"][0]), image.getpixel((0, 0))[3]) == ((1000, 508), 254, 0)
    assert np.ptp(np.array(image)[..., :3].astype(int), axis=2).max() <= 1
    shown = texts(plots_figure(scene, "svg"))
    assert {"(a) species", "(b) sex", "Across", "10", "30"} <= set(shown)
    assert any(text.startswith("Slice at flipper_length_mm") for text in shown)


def test_the_compare_grid_the_confusion_matrix_and_curves_export():
    scene = replace(load_scene("matrix"), comparing=True)
    shown = texts(plots_figure(scene, "svg"))
    assert shown.count("s: Samples") == 2 and sum("L=1" in text for text in shown) == 3
    count = score(scene, [scene.recipe]).tests[0].confusions[0][0, 0]
    assert f"{count:.0f}" in texts(confusion_figure(scene, "svg"))
    curves = sweep(scene, "samples", [3, 9], protocol=plan(scene, repeats=2))
    assert {"Bayes optimum", "Samples per class"} <= set(texts(sweep_figure(scene, curves.result(), "svg")))


def test_a_png_carries_a_design_but_imported_rows_only_when_ticked():
    scene, private = styled(NINE, pixels="60x40"), styled(load_scene("penguins"), pixels="300x200")
    assert decode_png(plots_figure(scene, "png"), "a") == scene
    with pytest.raises(ClassifuseError, match="carries no scene"):
        decode_png(plots_figure(private, "png"), "a")
    ticked = replace(private, figure=replace(private.figure, embed_rows=True))
    assert decode_png(plots_figure(ticked, "png"), "a") == ticked


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_the_same_scene_gives_the_same_bytes(kind):
    assert plots_figure(styled(NINE), kind) == plots_figure(styled(NINE), kind)


def picture_of(scene, extent=EXTENT, size=(120, 90)):
    return compute_pictures(scene, panels_of(scene), [Viewport(extent, *size)], markers_of(scene, 1), "thorough")[0]


def three_paths(scene, point, true_class):
    """The decision at a point by the fill, the probe and the scores."""
    fill = picture_of(scene, (point[0] - 0.01, point[0] + 0.01, point[1] - 0.01, point[1] + 0.01), (3, 3))
    tested = replace(scene, points=Points(Block([point]), IntBlock([[true_class]]), held_out=IntBlock([1])))
    confusion = score(tested, [scene.recipe]).tests[0].confusions[0]
    return (
        fill.labels[1, 1],
        worked_decision(scene, np.array(point, float)).decision,
        confusion[true_class].argmax(),
        fill,
    )


def test_fill_probe_and_scores_share_one_decision():
    """At the origin the views give about (.55, .45), (.55, .45) and (.05, .95)."""
    scene = design([(-0.9, -3), (1.1, 1.76)], count=40_000, views=[[0], [0], [1]])
    np.testing.assert_allclose(
        worked_decision(scene, np.zeros(2)).tables[0].values[:, 0], [0.55, 0.55, 0.05], atol=0.01
    )
    assert three_paths(replace(scene, recipe=recipe("vote")), (0, 0), 0)[:3] == (0, "s0", 0)
    assert three_paths(replace(scene, recipe=recipe("sum")), (0, 0), 0)[:3] == (1, "s1", 1)


def test_fill_probe_and_scores_treat_a_tie_alike():
    fill, probe, scored, picture = three_paths(design([(-1, -1), (1, 1)], method=recipe("vote")), (1, -1), 0)
    assert probe == f"s{fill} (a tie)" and scored == fill and picture.hatches["ties"].all()


def test_the_layers_hold_what_they_say():
    layers = dict.fromkeys(["bayes", "errors", "test", "experts"], True)
    scene = styled(
        design([(-1, 0), (1, 0.5)], method=recipe("product", true=True), rival=recipe("single-view", true=True)), layers
    )
    picture, markers = picture_of(scene), markers_of(scene, 1)
    bayes, along_x, along_y = (stroke.places[~np.isnan(stroke.places[:, 0])] for stroke in picture.boundaries)
    assert np.abs(bayes @ [2, 0.5] - 0.125).max() < 0.01
    assert np.abs(along_x[:, 0]).max() < 0.01 and np.abs(along_y[:, 1] - 0.25).max() < 0.01
    assert (
        picture.rings["errors"].tolist() == np.flatnonzero((markers.x @ [2, 0.5] > 0.125) != markers.y[:, 0]).tolist()
    )
    assert float(re.search(r"([\d.]+)%", picture.notes[0])[1]) == pytest.approx(100 * 2.25**2 / 4 / 27, abs=0.3)
    assert len(picture.dots[0]) == 1500
    np.testing.assert_allclose(picture.strips[0][1][1], 1 / (1 + np.exp(-2 * np.linspace(-3, 3, 160))), atol=1e-9)
    assert 0 not in picture_of(change_view(scene, 0, features=(0, 1))).strips


def test_a_slice_marks_the_samples_whose_own_prediction_differs():
    scene = design([(-1, 0, -3), (1, 0, 3)], method=recipe("bayes"))
    x = markers_of(scene, 1).x
    assert (
        picture_of(scene).rings["elsewhere"].tolist() == np.flatnonzero((x @ [1, 0, 3] > 0) != (x[:, 0] > 0)).tolist()
    )


def test_inconsistency_vanishes_for_experts_of_one_joint_model():
    scene = styled(load_scene("matrix"), {"inconsistency": True})
    exact = picture_of(replace(scene, recipe=recipe("complementary", true=True)))
    assert exact.heat and exact.fade.max() < 1e-9 < 0.1 < picture_of(scene).fade.max()


def test_many_samples_are_thinned_fairly_and_it_says_so():
    markers = markers_of(design([(0, 0), (2, 0)], count=[90_000, 10_000]), 1)
    assert np.bincount(markers.y[:, 0]).tolist() == [3600, 400] and markers.note == "Showing 4,000 of 100,000 samples"
