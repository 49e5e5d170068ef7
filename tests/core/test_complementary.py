import itertools

import numpy as np
import pytest
from helpers import DATA, MEASUREMENTS, accuracies, design, predict, recipe
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA

from classifuse.core import load_scene
from classifuse.core.evaluation.protocol import plan
from classifuse.core.evaluation.sweep import sweep
from classifuse.core.fitting.models import fitted
from classifuse.core.models.classifiers.base import Constant
from classifuse.core.models.complementary.experts import HintedExpert
from classifuse.core.models.data import Data
from classifuse.core.models.fit import fit_model
from classifuse.core.models.query import Query
from classifuse.core.models.specification import Choice, Specification
from classifuse.core.models.training import TrainingSet
from classifuse.core.scene.recipes import variants
from classifuse.core.scene.sampling import samples

POINTS = np.random.default_rng(0).normal(0, 1, (60, 2))


def random_cells(sizes, seed=0, size=2):
    random = np.random.default_rng(seed)
    return {cell: random.uniform(-1.5, 1.5, size) for cell in np.ndindex(sizes)}


def conditionals(scene, points):
    """P (n, S, C) and Q (n, C, S) from scikit-learn."""
    data = samples(scene)
    return [
        np.stack([LDA().fit(data.x[hint == h], own[hint == h]).predict_proba(points) for h in np.unique(hint)], axis=2)
        for own, hint in (data.y.T, data.y.T[::-1])
    ]


def fixed_point(P, Q):
    p = np.linalg.matrix_power(P @ Q, 2**20).mean(axis=2)
    p /= p.sum(axis=1, keepdims=True)
    return p, np.einsum("ncs,ns->nc", Q, p)


@pytest.mark.parametrize("sizes", [(3, 3), (2, 4), (5, 2)])
@pytest.mark.parametrize("beta", [1.0, 0.1])
def test_the_chain_is_the_limit_of_trading_hints(sizes, beta):
    scene = design(random_cells(sizes), 0.9, method=recipe("complementary", beta=beta))
    P, Q = (softmax(beta * np.log(table), axis=1) for table in conditionals(scene, POINTS))
    for ours, theirs in zip(predict(scene, POINTS).log_proba, fixed_point(P, Q)):
        np.testing.assert_allclose(np.exp(ours), theirs, atol=1e-7)


def test_hint_experts_append_the_one_hot_hint():
    scene = design(random_cells((3, 4)), 0.9, method=recipe("complementary", experts="hint"))
    data, tables = samples(scene), []
    for own, hint in (data.y.T, data.y.T[::-1]):
        codes = np.eye(hint.max() + 1)
        model = LDA().fit(np.hstack([data.x, codes[hint]]), own)
        tables.append(np.stack([model.predict_proba(np.hstack([POINTS, np.tile(c, (60, 1))])) for c in codes], axis=2))
    np.testing.assert_allclose(np.exp(predict(scene, POINTS).log_proba[0]), fixed_point(*tables)[0], atol=1e-7)


def test_mediation_picks_the_best_pair_of_the_mean_joint_and_keeps_the_marginals():
    scene = design(random_cells((3, 4)), 0.9, method=recipe("mediated"))
    P, Q = conditionals(scene, POINTS)
    p, q = fixed_point(P, Q)
    first, second = P * q[:, None], Q.transpose(0, 2, 1) * p[:, :, None]
    found = predict(scene, POINTS)
    assert (np.unravel_index((first + second).reshape(60, -1).argmax(axis=1), (3, 4)) == found.labels.T).all()
    np.testing.assert_allclose(np.exp(found.log_proba[1]), q, atol=1e-7)
    inconsistency = fitted(scene, scene.recipe).model.inconsistency(Query(POINTS.T))
    np.testing.assert_allclose(inconsistency, np.abs(first - second).sum(axis=(1, 2)) / 2, atol=1e-7)


def scripted(*opinions):
    """A chain whose experts have fixed opinions: those on s for each c, and then those on c for each s."""
    size = len(opinions[0])
    data = Data(np.zeros((size**2, 2)), np.array(list(np.ndindex(size, size))), (size, size))
    model = fit_model(Specification(Choice("complementary")), TrainingSet(data)).model
    experts = [HintedExpert(Constant(np.array(opinion, float))) for opinion in opinions]
    model.chains[0].experts, model.chains[0].stacks = [experts[:size], experts[size:]], [None, None]
    return model


def test_the_worked_inconsistency():
    model = scripted([0.9, 0.1], [0.2, 0.8], [0.6, 0.4], [0.5, 0.5])
    assert model.inconsistency(Query(np.zeros((2, 1))))[0] == pytest.approx(0.296774, abs=1e-6)


def test_near_ties_and_non_unique_points_are_undecided_with_one_fixed_choice():
    for model in (scripted([1, 0], [0, 1], [1, 0], [0, 1]), scripted([1, 1e-13], [1e-14, 1], [1e-15, 1], [1, 1e-12])):
        for verdict in model.decide(Query(np.zeros((2, 1)))):
            assert (verdict.labels[0], verdict.tied[0]) == (0, True)


@pytest.mark.parametrize("sizes", [(3, 4), (2, 2, 2), (3, 2, 4), (2, 2, 2, 2)])
@pytest.mark.parametrize("spread", [0.8, 0.02])
def test_experts_of_one_joint_model_give_its_marginals_for_any_number_of_labels(sizes, spread):
    cells = random_cells(sizes)
    del cells[(0,) * len(sizes)]
    scene = design(cells, spread, range(10, 10 + len(cells)), recipe("complementary", "qda", True))
    for ours, exact in zip(predict(scene, POINTS).log_proba, predict(scene, POINTS, recipe("bayes")).log_proba):
        np.testing.assert_allclose(ours, exact, rtol=1e-8, atol=1e-8)
    assert fitted(scene, scene.recipe).model.inconsistency(Query(POINTS.T)).max() < 1e-8


def test_three_labels_follow_the_chain_that_redraws_one_label_at_a_time():
    scene, cells = design(random_cells((2, 3, 2)), 0.9), list(np.ndindex(2, 3, 2))
    data, moves = samples(scene), np.zeros((60, 12, 12))
    for (start, cell), label in itertools.product(enumerate(cells), range(3)):
        rows = (np.delete(data.y, label, 1) == np.delete(cell, label)).all(axis=1)
        for value, chance in enumerate(LDA().fit(data.x[rows], data.y[rows, label]).predict_proba(POINTS).T):
            moves[:, start, cells.index((*cell[:label], value, *cell[label + 1 :]))] += chance / 3
    joint = np.linalg.matrix_power(moves, 2**20)[:, 0].reshape(60, 2, 3, 2)
    np.testing.assert_allclose(np.exp(predict(scene, POINTS).log_proba[1]), joint.sum(axis=(1, 3)), atol=1e-7)


LAYOUTS = {
    "disconnected": {(0, 0): (-3, 0), (1, 1): (3, 0)},
    "nested": {(0, 0): (-3, 0), (1, 0): (-3, 4), (2, 1): (3, 0), (3, 1): (3, 4)},
    "one empty cell": {(s, c): (4 * c, 4 * s) for s, c in np.ndindex(2, 3) if (s, c) != (0, 1)},
    "an empty class": {(0, 0): (0, 0), (2, 0): (4, 0), (0, 1): (0, 4), (2, 1): (4, 4)},
    "three labels, disconnected": {(0, 0, 0): (-3, 0), (0, 1, 1): (3, 0), (1, 1, 1): (3, 4)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("classifier", ["lda", "qda", "knn"])
@pytest.mark.parametrize("method", ["complementary", "mediated", "combined", "shared-structure", "bayes"])
def test_each_blob_sits_in_its_own_region(layout, classifier, method):
    cells = LAYOUTS[layout]
    found = predict(design(cells, 0.3, 5, recipe(method, classifier)), list(cells.values()))
    assert found.labels.tolist() == [list(cell) for cell in cells]
    for table in found.log_proba:
        np.testing.assert_allclose(np.exp(table).sum(axis=1), 1)


def test_experts_put_their_output_in_the_right_slots_when_a_cell_is_empty():
    for experts in ("independent", "hint"):
        scene = design(LAYOUTS["one empty cell"], 2.0, 5, recipe("complementary", experts=experts))
        P, Q = (step.values for step in fitted(scene, scene.recipe).model.steps(Query(np.ones((2, 1)))))
        np.testing.assert_allclose([*P.sum(axis=0), *Q.sum(axis=0)], 1)
        assert (P[:, 1].tolist(), Q[1, 0]) == ([0, 1], 0)
        assert (Q[:, 1] > 0).all()


@pytest.mark.parametrize("counts", [[1] * 6, [1, 40, 2, 0, 7, 3], [2] * 6])
@pytest.mark.parametrize("size", [2, 30])
def test_every_method_gives_finite_answers_on_thin_data(counts, size):
    scene = design(random_cells((2, 3), size=size), 0.1, counts)
    for method in variants(scene, scene.recipe):
        for table in predict(scene, samples(scene).x, method).log_proba:
            np.testing.assert_allclose(np.exp(table).sum(axis=1), 1)


def test_the_naive_baselines_match_scikit_learn():
    scene = design(random_cells((3, 4)), 0.9)
    data = samples(scene)
    pairs = LDA().fit(data.x, data.y @ [4, 1]).predict(POINTS)
    assert (np.divmod(pairs, 4) == predict(scene, POINTS, recipe("combined")).labels.T).all()
    alone = np.array([LDA().fit(data.x, classes).predict(POINTS) for classes in data.y.T])
    assert (alone == predict(scene, POINTS, recipe("separated")).labels.T).all()
    for first, table in enumerate(conditionals(scene, POINTS)[::-1]):
        found = predict(scene, POINTS, recipe("hierarchical", first=first)).labels
        assert (found[:, first] == alone[first]).all()
        assert (found[:, 1 - first] == table[np.arange(60), :, alone[first]].argmax(axis=1)).all()


def test_the_bilinear_model_is_exact_at_the_true_rank_and_not_below():
    scene = design({(s, c): (s + 0.6 * c, c + 0.25 * s * c) for s, c in np.ndindex(3, 4)}, 0.4)
    exact = predict(scene, POINTS, recipe("bayes")).log_proba[0]
    for rank in (1, 2):
        found = predict(scene, POINTS, recipe("bilinear", true=True, rank=rank)).log_proba[0]
        assert np.allclose(found, exact, atol=1e-8) == (rank == 2)


def test_an_unseen_pair_is_predicted_only_when_asked():
    cells = {(s, c): (3 * s, 3 * c) for s, c in np.ndindex(3, 3) if (s, c) != (2, 2)}
    for unseen in (False, True):
        found = predict(design(cells, 0.4), [(6, 6)], recipe("shared-structure", decision="pair", unseen=unseen))
        assert (found.labels.tolist() == [[2, 2]]) == unseen


@pytest.mark.parametrize(
    ("name", "expected"), [("matrix", [91.2, 91.3, 57.8, 89.1, 91.5]), ("cluster", [92.4, 61.1, 63.5, 33.3, 92.5])]
)
def test_the_papers_experiments(name, expected):
    methods = [recipe("complementary", dimensions=2), recipe("complementary", dimensions=1)]
    methods += [recipe("combined", dimensions=1, decision="marginals"), recipe("separated"), recipe("bayes")]
    found = accuracies(load_scene(name), methods, draws=20)[:, 0]
    np.testing.assert_allclose(found[[0, 3, 4]], np.array(expected)[[0, 3, 4]], atol=1.5)
    np.testing.assert_allclose(found, expected, atol=3)


RIVALS = [recipe("shared-structure"), recipe("combined"), recipe("complementary")]


def test_shared_structure_needs_fewer_samples_on_the_real_data_that_ships():
    scenes = [load_scene("vowels"), load_scene(DATA / "penguins.csv", labels=["species", "sex"], features=MEASUREMENTS)]
    errors = np.mean([sweep(s, "samples", [3, 1000], RIVALS, plan(s, repeats=4)).errors for s in scenes], axis=0)
    shared, combined, independent = 100 * (1 - errors)
    assert shared[0] >= combined[0] + 2
    assert shared[0] >= independent[0] + 8
    assert shared[1] >= combined[1] - 1


@pytest.mark.parametrize("count", [3, 50])
def test_shared_structure_keeps_up_without_structure(count):
    found = np.mean([accuracies(design(random_cells((3, 3), seed), 0.3, count), RIVALS[:2]) for seed in range(20)], 0)
    assert found[0].mean() >= found[1].mean() - 1


def test_shared_structure_does_not_blur_thin_tilted_blobs():
    thin = np.array([[1, 0.9999], [0.9999, 1]])
    scene = design({(s, c): (3 * s + 0.05 * c, 3 * s) for s, c in np.ndindex(2, 2)}, count=30, covariances=[thin] * 4)
    shared, combined = accuracies(scene, RIVALS[:2], draws=3).mean(axis=1)
    assert shared >= combined - 1


@pytest.mark.parametrize("decision", ["pair", "marginals"])
def test_the_bayes_classifier_decides_for_the_pair_or_for_each_label(decision):
    scene = design({(0, 0): (0, 0), (1, 0): (0, 0), (1, 1): (0, 0)}, count=[40, 30, 30])
    found = predict(scene, [(0, 0)], recipe("bayes", decision=decision)).labels[0].tolist()
    assert found == ([0, 0] if decision == "pair" else [1, 0])


@pytest.mark.parametrize("method", [recipe("hierarchical"), recipe("complementary", experts="hint")])
def test_a_slice_of_three_features_is_decided_as_its_points_are(method):
    scene = design({(s, c): (s, c, s - c) for s in (0, 1) for c in (0, 1)}, count=20)
    random, model = np.random.default_rng(0), fitted(scene, method).model
    query = Query(np.vstack([random.standard_normal((2, 30)), np.ones(30)]), random.standard_normal((3, 3)))
    for on_plane, as_rows in zip(model.decide(query), model.decide(Query(query.rows().T))):
        np.testing.assert_allclose(on_plane.log_proba, as_rows.log_proba, atol=1e-9)


def test_the_bilinear_model_fills_in_an_empty_cell_before_it_truncates():
    """These means have rank 1 and sum to zero. Leaving the missing one at zero would raise the rank."""
    styles, contents = np.array([(1.0, 0.2), (0.3, 1.5), (-0.5, 1.0)]), np.array([-2.0, 0.5, 2])
    styles[2] = -(styles[0] + styles[1]) * contents.sum() / contents[[0, 1]].sum()
    centres = {(s, c): styles[s] * contents[c] for s in range(3) for c in range(3) if (s, c) != (2, 2)}
    scene, points = design(centres), np.random.default_rng(0).standard_normal((50, 2))
    ours, full = (predict(scene, points, recipe("bilinear", true=True, rank=rank)) for rank in (1, 3))
    np.testing.assert_allclose(np.exp(ours.log_proba[0]), np.exp(full.log_proba[0]), atol=1e-4)
