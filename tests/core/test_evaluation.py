import csv
import io
import json

import numpy as np
import pytest
from helpers import DATA, as_table, design, recipe
from msgspec.structs import replace
from sklearn import metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from classifuse.core import ClassifuseError, load_scene
from classifuse.core.base.blocks import IntBlock
from classifuse.core.evaluation import report
from classifuse.core.evaluation.engine import score
from classifuse.core.evaluation.protocol import make_split, plan
from classifuse.core.evaluation.quantities import QUANTITIES
from classifuse.core.evaluation.ranking import contenders, rank, rank_in_stages
from classifuse.core.evaluation.sweep import sweep, sweep_steps
from classifuse.core.evaluation.views import view_correlation
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.models.folds import assign_folds
from classifuse.core.scene.contents import redraw
from classifuse.core.scene.sampling import samples
from classifuse.core.scene.structure import change_label, change_view


def test_cross_validated_scores_match_scikit_learn_with_gaps_imputed_inside_each_fold():
    scene = design([(0, 0, 0), (2, 1, 0), (0, 2, 2)], count=[60, 30, 45], method=recipe("concatenation"))
    x = samples(scene).x.copy()
    x[::7, 0] = x[::5, 2] = np.nan
    table = as_table(scene, x)
    card, truth, proba = score(table, [table.recipe]), [], []
    for split in (make_split(table, card.protocol, index) for index in range(5)):
        proba += list(
            make_pipeline(SimpleImputer(), LDA())
            .fit(split.training.data.x, split.training.data.y[:, 0])
            .predict_proba(split.test.x)
        )
        truth += list(split.test.y[:, 0])
    tally, chosen = card.tests[0], np.argmax(proba, axis=1)
    assert (tally.confusions[0] == metrics.confusion_matrix(truth, chosen)).all()
    assert tally.balanced_accuracy[0] == pytest.approx(metrics.balanced_accuracy_score(truth, chosen))
    assert tally.log_loss[0] == pytest.approx(metrics.log_loss(truth, proba))
    assert tally.n == 135 and card.bayes is None


def test_folds_are_stratified_and_test_every_row_once():
    scene = load_scene("penguins")
    splits = [make_split(scene, plan(scene), index) for index in range(10)]
    assert sorted(np.concatenate([split.rows for split in splits[:5]])) == list(range(333))
    assert np.ptp([np.bincount(split.test.y @ [2, 1]) for split in splits], axis=0).max() == 1
    assert set(splits[0].rows) != set(splits[5].rows)


def test_groups_stay_whole_in_every_split_and_inside_stacking(monkeypatch):
    scene = load_scene(DATA / "peterson_barney.csv", labels=["vowel"])
    for split in (make_split(scene, plan(scene), index) for index in range(10)):
        assert not set(split.training.data.groups) & set(split.test.groups)
    inner = []

    def recorded(data, *arguments):
        inner.append((data.groups, assign_folds(data, *arguments)))
        return inner[-1][1]

    monkeypatch.setattr("classifuse.core.models.fusion.models.assign_folds", recorded)
    score(scene, [recipe("stacking")], with_training=False)
    assert len(inner) == 5
    assert all(len(set(zip(groups, fold))) == len(set(groups)) for groups, fold in inner)


def test_groups_expose_a_classifier_that_only_memorises_them():
    random, scene = np.random.default_rng(0), design([(0, 0), (0, 0)], count=200, method=recipe("concatenation", "knn"))
    groups = np.arange(400) // 10
    x = random.standard_normal((40, 2))[groups] + 0.01 * random.standard_normal((400, 2))
    leaky, honest = (
        score(t, [t.recipe]).tests[0].accuracy[0]
        for t in (as_table(scene, x), as_table(scene, x, groups=IntBlock(groups)))
    )
    assert leaky > 0.95 and honest < 0.7


def test_training_accuracy_is_kept_apart_from_test_accuracy():
    scene = design(
        [(0, 0), (0.5, 0)], method=replace(recipe("concatenation"), classifier=classifier_choice("knn", k=1))
    )
    card = score(scene, [scene.recipe])
    assert card.training.accuracy[0] == 1 and card.tests[0].accuracy[0] < card.bayes.accuracy[0] < 0.63


def test_a_skewed_table_is_ranked_by_balanced_accuracy_and_says_so():
    table = as_table(design([(0, 0), (1.2, 1.2)], count=[970, 30]))
    ranking = rank(table)
    scores = [row.tally.balanced_accuracy[0] for row in ranking.rows]
    assert scores == sorted(scores, reverse=True)
    assert "balanced accuracy" in report.as_text(ranking) and "skewed" in report.as_text(ranking)
    majority = next(row for row in ranking.rows if row.recipe.method.name == "majority")
    assert (majority.tally.accuracy[0], majority.tally.balanced_accuracy[0]) == (0.97, 0.5)
    observed, equal = (
        score(t, [t.recipe]).tests[0].recalls[0][1] for t in (table, change_label(table, 0, priors="equal"))
    )
    assert equal > observed + 0.3


@pytest.mark.parametrize("kind", ["draws", "folds", "groups", "held-out"])
def test_two_equally_good_methods_rarely_have_a_winner(kind):
    """Each view alone is as good as the other. At the 95% level, at most 5% of studies may name one."""
    scene, wins, trials = design([(0, 0), (1.2, 1.2)], count=50), 0, 120
    methods, random = [recipe("single-view", view=view) for view in (0, 1)], np.random.default_rng(0)
    for _ in range(trials):
        study = scene = redraw(scene)
        if kind == "groups":
            groups = np.arange(100) // 5
            study = as_table(scene, samples(scene).x + random.standard_normal((20, 2))[groups], groups=IntBlock(groups))
        elif kind != "draws":
            study = as_table(scene, held_out=IntBlock(np.arange(100) % 2) if kind == "held-out" else None)
        wins += rank(study, methods, plan(study, repeats=3)).rows[1].standing == "worse"
    assert wins <= 0.05 * trials + 1.5 * (0.05 * 0.95 * trials) ** 0.5 * (kind == "draws")  # that interval is exact


def test_a_real_difference_is_found_and_put_in_words():
    scene = as_table(design([(0, 0), (2.5, 0.0)], count=150))
    ranking = rank(scene, [recipe("single-view", view=1), recipe("single-view", view=0)])
    assert [row.standing for row in ranking.rows] == ["best", "worse"]
    assert "“Single view, v0” wins" in report.verdict(ranking)
    costs = dict(rank(scene).fusion.costs)
    assert costs["v0"].value > 0.25 and costs["v1"].within_noise


def test_pure_noise_has_no_winner():
    assert "No method does reliably better" in report.verdict(rank(as_table(design([(0, 0), (0, 0)], count=100))))


def test_the_summary_says_when_the_rules_lose_and_why():
    scene = load_scene("correlation")
    text = " ".join(report.findings(rank(scene, protocol=plan(scene, repeats=4))))
    assert "loses to concatenation" in text
    assert view_correlation(scene).mean == pytest.approx(0.88, abs=0.03)


def test_classifiers_are_crossed_with_the_methods_that_use_one():
    scene = load_scene("penguins")
    recipes = contenders(scene, [classifier_choice("lda"), classifier_choice("qda")]).recipes
    names = [each.method.name for each in recipes]
    assert (names.count("combined"), names.count("shared-structure"), names.count("majority")) == (2, 1, 1)


def test_every_format_has_the_protocol_and_keeps_text_as_text():
    scene = change_view(as_table(design([(0, 0), (2, 1)])), 0, name="a|b_$5 & <i>%")
    ranking = rank(scene)
    files = {suffix: make(report.as_result(ranking)).decode("utf-8-sig") for suffix, make in report.FORMATS.items()}
    assert all("Stratified 5-fold" in text for text in files.values())
    assert r"a\|b\_\$5 \& \<i\>%" in files[".md"]
    assert r"a\textbar{}b\_\$5 \& \textless{}i\textgreater{}\%" in files[".tex"]
    assert len(list(csv.DictReader(io.StringIO(files[".csv"])))) == len(ranking.rows)
    assert all(0 <= method["accuracy"] <= 1 for method in json.loads(files[".json"])["methods"])


def test_the_curse_of_dimensionality_and_its_reverse():
    methods, scene = [recipe("product"), recipe("concatenation")], load_scene("curse")
    low, high = sweep(scene, "samples", [6], methods).bands
    assert high[0, 0] < low[1, 0]
    scene = load_scene("correlation")
    curves = sweep(scene, "correlation", [0, 0.9], methods, plan(scene, repeats=5))
    assert curves.bands[0][0, 1] > curves.bands[1][1, 1]
    assert curves.errors[0, 0] == pytest.approx(curves.errors[2, 0], abs=0.02)


def test_the_bayes_error_of_a_sweep_is_the_known_one():
    from scipy.stats import norm

    curves = sweep(design([(0, 0), (2, 0)]), "spread", [0.5, 1, 2], [recipe("product")])
    np.testing.assert_allclose(curves.errors[-1], norm.cdf([-2, -1, -0.5]), atol=0.006)


@pytest.mark.parametrize("name", QUANTITIES)
def test_every_quantity_changes_the_error_and_curves_fill_in(name):
    scene = load_scene("cluster")
    methods = [recipe("complementary", dimensions=2)]
    if not QUANTITIES[name].applies(scene):
        scene, methods = load_scene("product-rule"), [recipe("product")]
    steps = list(
        sweep_steps(
            scene, name, QUANTITIES[name].values[:: len(QUANTITIES[name].values) - 1], methods, plan(scene, repeats=2)
        )
    )
    assert [len(step.by_split) for step in steps] == [1, 2]
    assert np.ptp(steps[-1].errors[0]) > 0.01


def test_results_do_not_depend_on_the_number_of_workers():
    from joblib.externals.loky import get_reusable_executor

    scene = load_scene("penguins")
    one, two = (sweep(scene, "samples", [3, 9], protocol=plan(scene, repeats=1), n_jobs=n) for n in (1, 2))
    get_reusable_executor().shutdown()
    assert (one.by_split == two.by_split).all()


def test_a_quantity_that_does_not_apply_is_refused():
    with pytest.raises(ClassifuseError, match="designed scene"):
        sweep(load_scene("penguins"), "spread")


def test_a_ranking_in_stages_shows_the_quick_methods_first_and_ends_as_one_in_a_single_go(monkeypatch):
    monkeypatch.setattr("classifuse.core.evaluation.ranking.PROMPT_SECONDS", 0)
    scene = as_table(design([(0, 0), (1, 1)], count=150))
    scene, recipes = contenders(scene)
    protocol = plan(scene, repeats=1)
    first, *_, last = rank_in_stages(scene, recipes, protocol, "auto")
    assert "Automatic" in first.untested and "Product rule" in [row.title for row in first.rows]
    assert "Not tested yet" in report.as_text(first) and "wins" not in report.as_text(first)
    assert all(b"Unfinished" in write(report.as_result(first)) for write in report.FORMATS.values())
    assert report.as_json(last) == report.as_json(rank(scene, recipes, protocol))
