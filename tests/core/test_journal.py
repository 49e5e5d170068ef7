"""Figures and tables for print, and animations."""

import io
import itertools
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import design
from matplotlib.text import Text
from msgspec.structs import replace
from PIL import Image, ImageSequence

from classifuse.core import ClassifuseError, load_scene
from classifuse.core.display.look import LIGHT, to_rgb
from classifuse.core.display.tracks import tracks_of
from classifuse.core.evaluation.latex import latex_table
from classifuse.core.evaluation.protocol import plan
from classifuse.core.evaluation.sweep import sweep
from classifuse.core.export.animation import draw_frames, write_animation
from classifuse.core.export.charts import confusion_figure, sweep_figure
from classifuse.core.export.page import new_page
from classifuse.core.export.plots import PanelGrid, plots_figure
from classifuse.core.fitting.examples import examples
from classifuse.core.models.specification import Choice
from classifuse.core.scene.structure import change_class
from classifuse.core.scene.validation import validated


def texts(svg):
    elements = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return ["".join("".join(element.itertext()).split()) if len(element) else element.text for element in elements]


def styled(name, **style):
    scene = load_scene(name) if isinstance(name, str) else name
    return scene.with_style("plots", **{"width": 85.0, "dpi": 120} | style)


@pytest.mark.parametrize("name", examples())
def test_in_a_column_no_text_collides_or_is_cut_and_no_margin_is_wide(name):
    scene = styled(name)
    with new_page(scene, scene.figure, "png") as page:
        grid = PanelGrid(page, [scene], None, None)
        grid.lay_out()
        grid.draw(scene)
        ink = np.array(page.image().convert("L")) < 250
        shown = [text for text in page.figure.findobj(Text) if text.get_visible() and text.get_text().strip()]
        ticks = {label for axes in grid.grid for label in (*axes.get_xticklabels(), *axes.get_yticklabels())}
        every_tick = {
            t.label1 for axes in page.figure.findobj(lambda a: hasattr(a, "majorTicks")) for t in axes.majorTicks
        }
        boxes = [text.get_window_extent().padded(-1) for text in shown if text in ticks or text not in every_tick]
        assert all(page.figure.bbox.contains(*box.min) and page.figure.bbox.contains(*box.max) for box in boxes)
        assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    for used in (np.flatnonzero(ink.any(axis=0)) / ink.shape[1], np.flatnonzero(ink.any(axis=1)) / ink.shape[0]):
        assert used[0] < 0.04 and used[-1] > 0.96


def test_the_boundary_is_drawn_over_the_markers():
    crowd = styled(design([(-0.1, 0), (0.1, 0)], count=2000, method=None), marker_size=3.0, legend=False, dpi=400)
    crowd = replace(
        crowd, recipe=replace(crowd.recipe, true_parameters=True), layers=replace(crowd.layers, strips=False)
    )
    image = np.array(Image.open(io.BytesIO(plots_figure(crowd, "png", [(-1, 1, -1, 1)]))).convert("RGB"))
    middle = image[len(image) // 4 : len(image) * 3 // 4, image.shape[1] // 3 : -image.shape[1] // 4]
    assert (np.abs(middle - to_rgb(LIGHT.ink)).max(axis=2).min(axis=1) < 30).all()


def test_markers_follow_the_panel_and_their_setting():
    scene = design([(0, 0), (50, 0)], count=[1, 1])
    scene = change_class(
        replace(scene, layers=replace(scene.layers, blobs=False, strips=False)), 0, 0, colour="#ff0000"
    )

    def area(**style):
        figure = styled(scene, legend=False, dpi=600, **style)
        figure = replace(figure, recipe=replace(figure.recipe, true_parameters=True))
        red, green, _ = np.array(Image.open(io.BytesIO(plots_figure(figure, "png"))).convert("RGB")).T
        return ((red > 200) & (green < 40)).sum()

    assert area(marker_size=2.0) > 3.5 * area() and area(width=170.0) > 1.5 * area()


def test_titles_scores_and_the_font():
    scene = styled("overconfident", panel_titles="\nMine", letters=True, font="serif")
    svg = plots_figure(scene, "svg")
    assert {"(a) Product rule", "(b) Mine"} <= set(texts(svg)) and b"STIXGeneral" in svg
    assert sum(text.startswith("Test ") for text in texts(svg)) == 2
    assert not any(text.startswith("Test ") for text in texts(plots_figure(styled(scene, scores=False), "svg")))
    with pytest.raises(ClassifuseError, match=r"“Dejavu Sant” is not installed.*“DejaVu Sans”"):
        plots_figure(styled(scene, font="Dejavu Sant"), "svg")


def test_only_typed_titles_are_mathematics_and_only_when_asked():
    scene = change_class(load_scene("product-rule"), 0, 0, name=r"$\beta$")
    scene = styled(scene, title=r"$\gamma$", x_title=r"$\alpha$", panel_titles=r"$\delta$")
    assert {r"$\alpha$", r"$\beta$", r"$\gamma$", r"$\delta$"} <= set(texts(plots_figure(scene, "svg")))
    assert {"α", r"$\beta$", "γ", "δ"} <= set(texts(plots_figure(styled(scene, mathematics=True), "svg")))
    assert r"$\beta$" in texts(confusion_figure(scene.with_style("confusion", mathematics=True), "svg"))
    with pytest.raises(ClassifuseError, match="mathematics in the title"):
        plots_figure(styled(scene, mathematics=True, title=r"$\nonsense$"), "svg")


def test_a_tiff_has_the_pixels_of_the_png():
    tiff, png = (Image.open(io.BytesIO(plots_figure(styled("matrix"), kind))) for kind in ("tiff", "png"))
    assert (tiff.format, round(tiff.info["dpi"][0])) == ("TIFF", 120) and tiff.tobytes() == png.convert("RGB").tobytes()


@pytest.mark.filterwarnings("error")
def test_an_eps_needs_no_transparency_and_looks_like_the_png(caplog):
    scene = styled("correlation")
    content = plots_figure(scene, "eps")
    assert content.startswith(b"%!PS-Adobe-3.0 EPSF") and not caplog.records and content == plots_figure(scene, "eps")
    if not shutil.which("gs"):
        pytest.skip("Ghostscript is not installed")
    with Image.open(io.BytesIO(content)) as eps:
        eps.load(scale=3)
        images = [eps, Image.open(io.BytesIO(plots_figure(scene, "png")))]
        small = [np.array(image.convert("RGB").resize((40, 20), Image.Resampling.BOX), float) for image in images]
    assert np.abs(small[0] - small[1]).mean() < 6


def test_each_kind_of_figure_keeps_its_own_style():
    scene = load_scene("product-rule").with_style("sweep", x_title="Rows", y_limits="0 700")
    shown = texts(sweep_figure(scene, sweep(scene, "samples", [3, 9], protocol=plan(scene, repeats=2)).result(), "svg"))
    assert {"Rows", "600"} <= set(shown) and not {"Rows", "600"} & set(texts(plots_figure(scene, "svg")))


HEADER = ["Method", "Balanced %", "Against the best", "Standing", "Accuracy %", "Ωμέγα_αβγδεζηθικλ %", "MMMMWWWW %"]
NAMES = ["Single view, λόγος ΔΦ µ", "Größe çà Łódź 名詞 Жук", "a--b [1] *50% & $5_x^~\\{}", "x" * 70]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_table_compiles_within_the_text_width(tmp_path, cli):
    rows = [[name, "100.0", "−12.3 ± 10.5", "optimum", "99.9", "100.0", "0.123", *["1.000"] * 4] for name in NAMES * 9]
    Path("made.tex").write_text(latex_table([[*HEADER, *["Log loss"] * 4], *rows], NAMES[0], NAMES[1]), "utf-8")
    assert cli("evaluate", "penguins", "--repeats", 1, "-o", "ranking.tex")[0] == 0
    Path("paper.tex").write_text(r"\documentclass{article}\begin{document}\input{made}\input{ranking}\end{document}")
    run = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"], capture_output=True)
    log = run.stdout.decode(errors="replace")
    assert run.returncode == 0 and "Overfull" not in log and "too large" not in log, log


def test_latex_gets_greek_as_mathematics():
    assert r"$\lambda$$o$$\gamma$ $\mathrm{\Delta}$ \"{o}" in latex_table([["a", "b"], ["λόγ Δ ö", "1"]], "", "")


def frames_of(path):
    with Image.open(path) as gif:
        return [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]


def test_an_animation_has_steady_axes_a_changing_picture_and_its_value(cli):
    arguments = "animate", "product-rule", "--vary", "spread", "--values", "0.5,1,3", "--size", "480x400"
    assert cli(*arguments, "-o", "a.gif", "-o", "frame.png")[0] == 0
    gif, numbered = frames_of("a.gif"), [frames_of(path)[0] for path in sorted(Path().glob("frame-00?.png"))]
    assert len(gif) == len(numbered) == 3 and gif[0].shape == (400, 480, 3)
    assert all(np.abs(one - other).mean() < 2 for one, other in zip(gif, numbered))
    for one, other in itertools.pairwise(numbered):
        changed = (one != other).any(axis=2)
        assert changed[:14].any() and changed[100:300].mean() > 0.05  # the value, and the plot
        assert not changed[:, :24].any() and not changed[-36:].any()  # the axes and the legend


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["product-rule", "--vary", "rounds"], "has no “rounds”"),
        (["matrix", "--vary", "round"], "Did you mean “rounds”"),
        (["matrix", "--vary", "rounds", "--values", "1.5"], "whole number"),
        (["noisy-views", "--vary", "noise", "--values", "2"], "from 0 to 1"),
    ],
)
def test_a_setting_that_cannot_be_played_is_named(cli, arguments, words):
    status, _, said = cli("animate", *arguments, "-o", "a.gif")
    assert status == 2 and words in said and not Path("a.gif").exists()


@pytest.mark.parametrize("name", ["product-rule", "cluster", "penguins", "models"])
def test_every_track_changes_the_scene_at_each_of_its_values(name):
    scene = load_scene(name)
    for track in tracks_of(scene).values():
        values = track.values(*track.span)
        scenes = [made for _, made in track.frames(scene, [values[0], values[-1]])]
        assert scenes[0] != scenes[1] and len(values) == len(set(values)), track.title


def test_a_later_frame_may_have_strips_that_the_first_lacks():
    scene = load_scene("product-rule")
    first, second = draw_frames(tracks_of(scene)["dimensions"].frames(scene, [2, 0]))
    assert first.size == second.size and first.tobytes() != second.tobytes()


def test_the_chains_rounds_and_boostings_are_played_apart():
    scene = load_scene("matrix")
    scene = validated(replace(scene, recipe=replace(scene.recipe, classifier=Choice("boosting"))))
    chain, boosting = (tracks_of(scene)[name].scene_at(scene, 3).recipe for name in ("rounds", "boosting-rounds"))
    assert (chain.method.params["rounds"], chain.classifier.params["rounds"]) == (3, 100)
    assert (boosting.method.params["rounds"], boosting.classifier.params["rounds"]) == (0, 3)


def test_frames_are_not_mixed_with_those_of_a_longer_animation(tmp_path):
    frames = [(caption, design([(0, 0), (1, 1)])) for caption in "abc"]
    write_animation(frames, [tmp_path / "a.png"])
    first = (tmp_path / "a-001.png").read_bytes()
    with pytest.raises(ClassifuseError, match=r"a-003\.png"):
        write_animation(frames[1:], [tmp_path / "b.gif", tmp_path / "a.png"])
    assert (tmp_path / "a-001.png").read_bytes() == first and not (tmp_path / "b.gif").exists()


def test_a_heading_keeps_clear_of_the_titles_once_the_plots_are_drawn():
    scene = styled("rounds", width=170.0)
    with new_page(scene, scene.figure, "png") as page:
        grid = PanelGrid(page, [scene], None, None)
        grid.lay_out("Rounds: 1")
        grid.draw(scene, "Rounds: 1")
        page.image()
        (heading,) = page.figure.texts
        top = max(axes.get_tightbbox().y1 for axes in grid.grid)
        assert top + 1 < heading.get_window_extent().y0 < heading.get_window_extent().y1 < page.figure.bbox.y1
