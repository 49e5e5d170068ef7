"""Each caption's claim."""

import re

import numpy as np
import pytest
from helpers import accuracies, recipe, using
from msgspec.structs import replace

from classifuse.core import decision_map, load_scene
from classifuse.core.display.panels import panels_of
from classifuse.core.display.probe import worked_decision
from classifuse.core.evaluation.protocol import plan
from classifuse.core.evaluation.sweep import sweep
from classifuse.core.fitting.examples import examples
from classifuse.core.fitting.facts import hypotheses
from classifuse.core.fitting.models import fitted
from classifuse.core.models.query import Query
from classifuse.core.scene import contents, structure
from classifuse.core.scene.plane import frames, with_through

BAYES = recipe("bayes")


def disagreement(scene, rival=None, extent=None):
    one, other = (
        decision_map(replace(scene, recipe=r), 120, 120, extent, True) for r in (scene.recipe, rival or scene.rival)
    )
    return (one.labels != other.labels).mean()


def reshaped(scene, *ellipse, blobs=(0,)):
    return contents.reshape_blobs(scene, blobs, frames(scene)[0], contents.covariance_of(*ellipse))


def broken(scene):
    return [hypothesis.text for hypothesis in hypotheses(scene) if not hypothesis.holds]


def with_params(scene, **params):
    method = scene.recipe.method
    return replace(scene, recipe=replace(scene.recipe, method=replace(method, params=method.params | params)))


@pytest.mark.parametrize("name", examples())
def test_every_example_has_a_short_caption_and_a_test(name):
    assert 2 <= len(re.findall(r"[.?]( |$)", load_scene(name).caption)) <= 3
    assert f"test_{name.replace('-', '_')}" in globals()


def test_product_rule():
    scene = load_scene("product-rule")
    assert np.ptp(accuracies(scene, [scene.recipe, BAYES])) < 0.5
    assert disagreement(reshaped(scene, 1.3, 0.3, 0.8), BAYES) > 2 * disagreement(scene, BAYES)


def test_fact_1():
    scene = load_scene("fact-1")
    for same in (scene, reshaped(scene, 2, 0.3, 0)):
        assert (disagreement(same), broken(same)) == (0, [])
    tilted = reshaped(scene, 2, 0.3, 0.5)
    assert disagreement(tilted) > 0.01 and "independent" in broken(tilted)[0]


def test_unequal_priors_break_fact_1_until_the_prior_term_is_ticked():
    scene = contents.change_blobs(load_scene("fact-1"), [0], count=800)
    assert disagreement(scene) > 0.01 and broken(scene) == ["The priors are equal"]
    assert disagreement(with_params(scene, prior=True)) == 0


@pytest.mark.parametrize("name", ["fact-1", "fact-2", "fact-3", "correlation", "sum-equals-product"])
def test_both_sides_are_shown_together(name):
    scene = load_scene(name)
    assert [panel.recipe for panel in panels_of(scene)][:2] == [scene.recipe, scene.rival]


def test_fact_2():
    scene = load_scene("fact-2")
    assert (disagreement(scene), disagreement(reshaped(scene, 2, 0.2, 0)), broken(scene)) == (0, 0, [])
    assert disagreement(with_params(scene, reports="density")) > 0


def test_fact_3():
    scene = load_scene("fact-3")
    for same in (scene, reshaped(scene, 2, 0.3, 0.5)):
        assert (disagreement(same), broken(same)) == (0, [])
    moved = with_through(scene, np.array([0, 0, 1.5, 1.0]))
    assert (decision_map(moved, 50, 50).labels != decision_map(scene, 50, 50).labels).any()


def test_correlation():
    scene = load_scene("correlation")
    product, joined = accuracies(scene, [scene.recipe, scene.rival])
    assert joined - product > 20 and "uncorrelated" in broken(scene)[0]
    assert disagreement(reshaped(scene, 1, 1, 0, blobs=(0, 1, 2))) == 0


def test_curse():
    scene, methods = load_scene("curse"), [recipe("product"), recipe("concatenation")]
    few, many = (
        -np.diff(accuracies(s, methods, 15)[:, 0]) for s in (scene, contents.change_blobs(scene, range(3), count=200))
    )
    assert few > 2 and abs(many) < 0.3
    assert -np.diff(accuracies(scene, methods, 1)[:, 0]) == pytest.approx(few, abs=2)  # the draw that it opens on


def test_sum_equals_product():
    scene = load_scene("sum-equals-product")
    assert disagreement(scene) == disagreement(scene, extent=(-500, 400, -300, 600)) == 0
    third = contents.place_blob(structure.add_class(scene, 0), (2,), frames(scene)[0], np.array([1, -2]), np.ones(2))
    assert disagreement(third) > 0


def test_veto():
    scene = load_scene("veto")
    *good, tree, product, _, vote = accuracies(scene, [tile.recipe for tile in scene.tiles], 3)
    assert min(good) > tree + 3
    assert disagreement(scene, recipe("single-view", view=2)) == 0
    assert vote > product + 3


def test_noisy_views():
    scene = load_scene("noisy-views")
    product, mean = sweep(
        scene, "noise", [0, 0.3], [tile.recipe for tile in scene.tiles], plan(scene, repeats=5)
    ).errors[:2]
    assert product[0] < mean[0] - 0.01 and mean[1] < product[1] - 0.02
    assert {view.noise for view in scene.views} == {0.3} and scene.slide.plays == "noise"


def test_overconfident():
    scene = load_scene("overconfident")
    honest = structure.change_view(scene, 0, overconfidence=1.0)
    product, learned = accuracies(scene, [tile.recipe for tile in scene.tiles], 2)
    assert learned > product + 5
    assert (decision_map(scene, 99, 99).labels == decision_map(honest, 99, 99).labels).all()
    loud, plain = (dict(fitted(each, each.recipe).model.exponents()) for each in (scene, honest))
    assert loud == pytest.approx(plain | {"X": plain["X"] / 10}, rel=1e-4)


def test_rounds():
    scene = load_scene("rounds")
    first, second = accuracies(scene, [scene.recipe, with_params(scene, rounds=2).recipe])
    assert first[0] < 35 and first[1] > 99 and second[0] > 90
    point = np.array(scene.slide.pin.point)
    assert worked_decision(scene, point).decision != worked_decision(with_params(scene, rounds=2), point).decision


def test_matrix():
    scene = load_scene("matrix")
    chain, best = accuracies(scene, [scene.recipe, BAYES])
    assert (best - chain).max() < 2
    edge = (decision_map(scene, 200, 200, (-2, 2, -1, 1)).labels[0] == 0).sum(axis=1)
    assert np.abs(edge - np.polyval(np.polyfit(range(200), edge, 1), range(200))).max() > 4  # it is not straight
    shown = {
        (t.recipe.classifier.params["dimensions"], t.recipe.method.params["beta"]) for t in scene.tiles if t.recipe
    }
    assert shown == {(1, 1), (2, 1), (1, 0.1), (2, 0.1)}


def test_cluster():
    scene = load_scene("cluster")
    chain, narrow, alone = accuracies(
        scene, [scene.recipe, recipe("complementary", dimensions=1), recipe("separated")], 5
    )[:, 0]
    assert chain > 90 and narrow < 75 and alone < 37


def test_no_structure():
    scene, methods = load_scene("no-structure"), [recipe("complementary"), recipe("combined")]
    chain, combined = accuracies(scene, methods).mean(axis=1)
    assert chain < combined - 3
    tidy = replace(scene, blobs=tuple(replace(b, centre=tuple(map(float, b.classes))) for b in scene.blobs))
    assert np.ptp(accuracies(tidy, methods).mean(axis=1)) < 1


def test_few_samples():
    scene = load_scene("few-samples")
    chain, combined, shared = accuracies(scene, [tile.recipe for tile in scene.tiles[:3]], 20).mean(axis=1)
    assert chain + 1 < combined < shared - 1


def test_three_labels():
    scene = load_scene("three-labels")
    assert np.diff(accuracies(scene, [scene.recipe, BAYES]), axis=0).max() < 2


def test_penguins():
    scene = load_scene("penguins")
    species, sex = accuracies(scene, [scene.recipe])[0]
    assert scene.n_points == 333 and species > 97 and abs(sex - 90) < 1.5
    assert "bill_length_mm" in "".join(frames(scene)[0].titles) and "body_mass_g" in frames(scene)[1].titles[0]


def test_vowels():
    scene = load_scene("vowels")
    chain, separated = accuracies(scene, [scene.recipe, recipe("separated")])
    assert scene.points.group_name == "speaker"
    np.testing.assert_allclose(chain - separated, 3.5, atol=1.2)
    assert len(frames(scene)) == 2


def test_digits():
    scene = load_scene("digits")
    product, *alone = accuracies(
        using(scene, "product"), [scene.recipe, *(recipe("single-view", view=v) for v in range(6))]
    )
    assert product > max(98, *alone)
    working, pin = worked_decision(scene, np.array(scene.slide.pin.point)), scene.slide.pin
    truth = scene.cell_name(tuple(scene.points.classes.array[pin.sample]))
    views = fitted(scene, scene.recipe).model.steps(Query(np.array(pin.point)[:, None]))[0].values
    assert working.decision == truth and (views.argmax(axis=1) != scene.labels[0].names.index(truth)).sum() > 3


def test_models():
    scene = load_scene("models")
    alone = [recipe("single-view", view=view.id) for view in scene.views]
    learned, product, *singles = accuracies(scene, [scene.recipe, recipe("product"), *alone])[:, 0]
    assert product <= max(singles) and 100 - learned < (100 - max(singles)) / 2
    exponents = dict(fitted(scene, scene.recipe).model.exponents())
    assert exponents["naive-bayes"] < 0.1 < exponents["network"]
    assert np.isnan(scene.points.x.array[:, list(scene.views[-1].features)]).mean() == pytest.approx(0.3)
