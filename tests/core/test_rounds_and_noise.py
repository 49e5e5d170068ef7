"""The chain round by round, spoilt views, and scores by true chances."""

import itertools

import mpmath
import numpy as np
import pytest
from helpers import design, recipe
from msgspec.structs import replace
from scipy.special import softmax
from scipy.stats import norm

from classifuse import ComplementaryClassifier
from classifuse.core import load_scene
from classifuse.core.display.panels import panels_of
from classifuse.core.display.picture import compute_pictures
from classifuse.core.display.probe import worked_decision
from classifuse.core.evaluation.chances import Chances
from classifuse.core.evaluation.engine import score
from classifuse.core.evaluation.tally import Tally
from classifuse.core.fitting.models import fitted
from classifuse.core.models.complementary.rounds import after_rounds, trading
from classifuse.core.models.query import Query
from classifuse.core.regions.edges import Tracer, interpolated_crossings, interpolated_lines
from classifuse.core.regions.grid import Viewport
from classifuse.core.scene.contents import redraw
from classifuse.core.scene.layouts import make_layout
from classifuse.core.scene.markers import markers_of
from classifuse.core.scene.recipe import Focus, OperatingPoint
from classifuse.core.scene.recipes import variants
from classifuse.core.scene.sampling import fresh_test, samples, truth
from classifuse.core.scene.structure import add_class, change_view, delete_label, make_labels

POINTS = np.random.RandomState(0).uniform(-1.2, 1.2, (200, 2))


def probabilities(scene, method, points=POINTS):
    return [np.exp(table) for table in fitted(scene, method).predict(points, True).log_proba]


@pytest.mark.parametrize("confidence", [1, 900])
def test_rounds_match_exact_arithmetic_even_where_probabilities_underflow(confidence):
    random = np.random.RandomState(1)
    f, g = confidence * random.randn(4, 3, 5), confidence * random.randn(3, 4, 5)
    found = after_rounds(trading(f, g), 5)
    for point in range(5):
        P, Q = (mpmath.matrix(table[..., point].T).apply(mpmath.exp) for table in (f, g))
        P, Q = (M * mpmath.diag([1 / sum(M[:, column]) for column in range(M.cols)]) for M in (P, Q))
        p, q = mpmath.ones(3, 1) / 3, mpmath.ones(4, 1) / 4
        for _ in range(5):
            p, q = P * q, Q * p
        np.testing.assert_allclose(found[:, point], [float(mpmath.log(v)) for v in (*p, *q)], rtol=1e-11, atol=1e-11)


@pytest.mark.parametrize("name", ["matrix", "three-labels"])
def test_many_rounds_reach_the_equilibrium_and_one_does_not(name):
    scene = load_scene(name)
    one, many, solved = (
        np.hstack(probabilities(scene, recipe("complementary", beta=0.03, rounds=n))) for n in (1, 100, 0)
    )
    assert np.abs(many - solved).max() < 1e-4 and np.abs(one - solved).max() > 0.02


def test_one_round_of_three_labels_redraws_one_of_them_from_a_blank_guess():
    scene, method = load_scene("three-labels"), recipe("complementary", rounds=1)
    experts = fitted(scene, method).model.experts(0)
    redrawn = np.mean([softmax(expert(Query(POINTS.T)), axis=0) for expert in experts], axis=0)
    np.testing.assert_allclose(probabilities(scene, method)[0].T, redrawn / 3 + 2 / 3 * 0.5)


def test_the_estimator_takes_rounds():
    scene = load_scene("matrix")
    data = samples(scene)
    found = ComplementaryClassifier(scene.recipe.classifier.name, rounds=2).fit(data.x, data.y).predict_proba(POINTS)
    solved = ComplementaryClassifier(scene.recipe.classifier.name).fit(data.x, data.y).predict_proba(POINTS)
    assert np.abs(found[0] - solved[0]).max() > 0.05


def test_a_student_can_check_p_equals_Pq_from_the_tables():
    cells = {(s, c): (s + 0.3 * c, c) for s, c in np.ndindex(2, 3)}
    scene = design(cells, 0.7, method=recipe("complementary"))
    working = worked_decision(scene, np.array([0.6, 0.8]))
    P, Q, (p,), (q,) = (table.values for table in working.tables)
    assert (P.shape, working.tables[0].rows) == ((2, 3), scene.labels[0].names)
    np.testing.assert_allclose([*P @ q, *Q @ p], [*p, *q])
    ps, qs = working.exchange.guesses
    np.testing.assert_allclose([*ps[0], *ps[-1]], [0.5, 0.5, *p])
    np.testing.assert_allclose(ps[1:-1], qs[:-2] @ P.T)
    third = worked_decision(replace(scene, recipe=recipe("complementary", rounds=3)), np.array([0.6, 0.8]))
    np.testing.assert_allclose(third.tables[2].values[0], ps[3])


def picture_of(scene):
    viewport = Viewport((-3, 3, -3, 3), 120, 120)
    return compute_pictures(scene, panels_of(scene), [viewport], markers_of(scene), "thorough")[0]


def test_each_experts_line_belongs_to_its_hint():
    scene = design(
        {(s, c): (s + c, 2 * c - 1) for s, c in np.ndindex(2, 2)}, 0.3, method=recipe("complementary", true=True)
    )
    for line in picture_of(replace(scene, layers=replace(scene.layers, experts=True))).boundaries:
        assert line.kind == "hinted" and np.nanmax(np.abs(line.places[:, 0] - 0.5 - line.index)) < 0.01


def test_the_rings_of_fact_2_lie_whole_numbers_of_spreads_from_their_centres():
    scene = load_scene("fact-2")
    rings = picture_of(scene).boundaries
    assert [ring.index for ring in rings] == [0, 1, 2]
    for ring, blob in zip(rings, scene.blobs):
        distances = np.sqrt(((ring.places - blob.centre) ** 2 / blob.covariance.array.diagonal()).sum(axis=1))
        assert np.nanmax(np.abs(distances - distances.round())) < 0.01 and np.nanmin(distances) < 1.01


def test_overconfidence_is_a_power_of_the_posteriors():
    scene, alone = load_scene("product-rule"), recipe("single-view", view=0)
    (honest,), (loud,) = (probabilities(change_view(scene, 0, overconfidence=power), alone) for power in (1.0, 3.0))
    np.testing.assert_allclose(loud, honest**3 / (honest**3).sum(axis=1, keepdims=True))


def test_noise_has_its_size_is_smooth_repeats_and_differs_between_views():
    scene = design([(0, 0), (0, 0)], method=recipe("product", true=True), views=[[0], [0]])
    noisy = replace(scene, views=tuple(replace(view, noise=0.02) for view in scene.views))
    line = np.column_stack([np.linspace(-200, 200, 80_000), np.zeros(80_000)])
    first, second = (probabilities(noisy, recipe("single-view", true=True, view=v), line)[0][:, 0] for v in (0, 1))
    assert first.std() == pytest.approx(0.02 / np.sqrt(2), rel=0.25)  # half the difference of two classes' errors
    assert np.abs(np.diff(first)).max() < 0.002 and abs(np.corrcoef(first, second)[0, 1]) < 0.2
    again = probabilities(redraw(noisy), recipe("single-view", true=True), line[::-1])[0][::-1, 0]
    np.testing.assert_allclose(again, first)


def test_a_noisy_view_does_not_spoil_another_that_shares_its_classifier():
    scene = design([(0, 0), (1, 0)], views=[[0], [0]])
    working = worked_decision(change_view(scene, 0, noise=0.3), np.array([0.4, 0]))
    clean = worked_decision(scene, np.array([0.4, 0]))
    assert (working.tables[0].values == clean.tables[0].values).all(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("name", ["product-rule", "matrix"])
def test_no_test_score_beats_the_bayes_optimum(name):
    for scene in itertools.islice(itertools.accumulate(range(3), lambda s, _: redraw(s), initial=load_scene(name)), 3):
        card = score(scene, [each for each in variants(scene, scene.recipe) if each.method.name != "auto"])
        assert all((tally.accuracy <= card.bayes.accuracy + 1e-12).all() for tally in card.tests)
        assert all((tally.log_loss >= card.bayes.log_loss - 1e-12).all() for tally in card.tests)


def test_true_chances_give_the_same_scores_as_the_drawn_classes_but_for_noise():
    scene = load_scene("no-structure")
    test = fresh_test(scene, total=200_000)
    found = fitted(scene, scene.recipe).predict(test.x, True)
    drawn, expected = Tally.of(found, test.y, 0.8), Tally.expected(found, Chances.of(truth(scene), test.x), 0.8)
    for measure in ("accuracy", "joint_accuracy", "kept_accuracy", "balanced_accuracy"):
        np.testing.assert_allclose(getattr(expected, measure), getattr(drawn, measure), atol=0.003)
    np.testing.assert_allclose(expected.confusions[0] / 2e5, drawn.confusions[0] / 2e5, atol=0.002)
    pair = design([(0, 0), (2, 0)])
    assert score(pair, [pair.recipe]).bayes.accuracy[0] == pytest.approx(norm.cdf(1), abs=0.004)


def test_a_class_called_after_a_symbol_is_drawn_with_it():
    (label,) = make_labels({"shape": ["Squares", "oval", "circle", "plus"]})
    assert [class_.symbol for class_ in label.classes] == ["square", "triangle", "circle", "plus"]


@pytest.mark.parametrize("method", ["complementary", "mediated"])
@pytest.mark.parametrize(("layout", "spread"), [("grid", 0.3), ("grid", 0.03), ("random", 0.05)])
def test_the_shortcut_for_many_classes_decides_as_the_exact_chain_does(method, layout, spread):
    sizes = {"rows": 13, "columns": 12} if layout == "grid" else {"classes": 13, "second": 12}
    scene = make_layout(layout, sizes | {"spread": spread, "samples": 8})
    model, query = fitted(scene, recipe(method)).model, Query(samples(scene).x.T * 1.3 + 0.1)
    for quick, exact in zip(model.decide(query), model._decide_exactly(query)):
        assert quick.compute_log_scores is not None and (quick.labels == exact.labels).all()
        np.testing.assert_allclose(quick.confidence, exact.confidence, atol=1e-6)
        np.testing.assert_allclose(np.exp(quick.log_scores), np.exp(exact.log_proba), atol=1e-12)
        np.testing.assert_array_equal(quick.log_proba, exact.log_proba)


def test_noise_gives_nothing_to_a_class_without_samples():
    scene = add_class(load_scene("product-rule"), 0)
    for view in scene.views:
        scene = change_view(scene, view.id, noise=0.6)
    assert not probabilities(scene, recipe("sum"))[0][:, -1].any()


def test_a_threshold_stays_with_its_label_when_an_earlier_one_is_deleted():
    scene = load_scene("matrix")
    point = OperatingPoint(Focus(1, 0), 2.0)
    scene = replace(scene, focus=point.focus, recipe=replace(scene.recipe, operating_point=point))
    assert delete_label(scene, 0).recipe.operating_point == OperatingPoint(Focus(0, 0), 2.0)
    assert delete_label(scene, 1).recipe.operating_point is None


def test_tables_traced_together_have_the_segments_that_each_has_alone():
    def segments(line):
        pairs = np.stack([line[:-1], line[1:]], axis=1).round(4)
        return {frozenset(map(tuple, pair)) for pair in pairs if np.isfinite(pair).all()}

    random = np.random.default_rng(0)
    grid = np.stack([*np.mgrid[-1:1:20j, -1:1:30j], np.ones((20, 30))])
    tables = [
        np.tensordot(random.normal(size=(size, 3)) * (scale, scale, 0.2), grid, 1)
        for size, scale in [(3, 1), (2, 1e12), (4, 1)]
    ]
    for table, line in zip(tables, interpolated_lines(tables), strict=True):
        assert segments(line) == segments(Tracer(*interpolated_crossings(table)).lines()) != set()
