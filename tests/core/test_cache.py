import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import as_table, design, recipe, using
from sklearn.naive_bayes import GaussianNB

import classifuse
from classifuse.core.base import jobs
from classifuse.core.base.blocks import IntBlock
from classifuse.core.base.cache import ENTRY_BYTES, Cache, size_of
from classifuse.core.base.jobs import Cancelled, Job, checkpoint
from classifuse.core.evaluation import protocol as protocols
from classifuse.core.evaluation.engine import score
from classifuse.core.evaluation.protocol import plan
from classifuse.core.evaluation.ranking import rank
from classifuse.core.fitting.models import fit_recipe, fitted
from classifuse.core.models.training import TrainingSet
from classifuse.core.scene.contents import Selection, change_blobs, move, relabel
from classifuse.core.scene.plane import frames
from classifuse.core.scene.sampling import training
from classifuse.core.scene.structure import change_label, change_view

SIZE = 8_000 + ENTRY_BYTES


def block():
    return np.zeros(1000)


def test_the_least_recently_used_go_when_the_bytes_run_out():
    cache = Cache(3 * SIZE, 9)
    for name in "abcad":
        cache.get(("group", name), block)
    assert [name for name in "abcd" if cache.find(("group", name)) is not None] == ["a", "c", "d"]
    assert cache.nbytes == 3 * SIZE


def test_only_the_latest_groups_are_kept():
    cache = Cache(99 * SIZE, 2)
    for key in [(1, "a"), (1, "b"), (2, "a"), (1, "a"), (3, "a")]:
        cache.get(key, block)
    assert cache.find((2, "a")) is None and cache.nbytes == 3 * SIZE


def test_a_value_too_large_to_keep_is_found_only_while_it_is_in_use():
    cache = Cache(100, 9)
    held = cache.get((0, "large"), block)
    assert cache.get((0, "large"), block) is held and cache.nbytes == 0
    del held
    assert cache.find((0, "large")) is None


def test_the_size_of_a_fit_includes_what_compiled_code_hides():
    scene = design([(0, 0), (1, 1)], count=1000, method=recipe("concatenation", "forest"))
    model = fitted(scene, scene.recipe)
    nodes = sum(tree.tree_.node_count for tree in model.model.classifiers()[0].estimator[-1].estimators_)
    assert 64 * nodes < size_of(model) < 200 * nodes


class Slow:
    """Work that goes on until it is told to finish."""

    def __init__(self):
        self.starts, self.started, self.finish = 0, threading.Event(), threading.Event()

    def __call__(self):
        self.starts += 1
        self.started.set()
        while not self.finish.wait(0.002):
            checkpoint("Working", 0.5)
        return block()


def ask(cache, work, job):
    with job.running():
        return cache.get((0, "fit"), work)


def test_work_in_progress_is_shared_and_outlives_the_job_that_began_it(monkeypatch):
    monkeypatch.setattr(jobs, "HANDOVER_SECONDS", 0)
    cache, work, reports = Cache(SIZE, 1), Slow(), threading.Semaphore(0)
    first, second = Job(), Job(lambda *_: reports.release())
    with ThreadPoolExecutor() as pool:
        pool.submit(ask, cache, work, first)
        work.started.wait()
        answer = pool.submit(ask, cache, work, second)
        reports.acquire()  # the second job has joined, and hears of the progress
        first.cancel()
        while reports.acquire(blocking=False):
            pass
        assert reports.acquire(timeout=9) and reports.acquire(timeout=9)
        work.finish.set()
        assert len(answer.result()) == 1000 and work.starts == 1


def test_work_that_nobody_wants_stops_and_can_be_asked_for_again():
    cache, work, job = Cache(SIZE, 1), Slow(), Job()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(ask, cache, work, job)
        work.started.wait()
        job.cancel()
        assert isinstance(answer.exception(9), Cancelled)
    work.finish.set()
    assert len(ask(cache, work, Job())) == 1000 and work.starts == 2


@pytest.fixture
def calls(registry):
    """Registers the classifier "counted", and counts its fits and the rows that it is asked about."""
    calls = Counter()

    class Counted(GaussianNB):
        def fit(self, X, y):
            calls["fits"] += 1
            return super().fit(X, y)

        def predict_log_proba(self, X):
            if len(X) > 1:  # a plugin is tried on one row as soon as it is fitted
                calls["rows"] += len(X)
            return super().predict_log_proba(X)

    classifuse.register_classifier("counted", Counted)
    return calls


def test_an_expert_is_fitted_and_asked_once_for_all_the_methods_and_scores_that_need_it(calls):
    scene = as_table(design([(0, 0, 0), (2, 1, 1)], count=50))
    rules = [recipe(name, "counted") for name in ("product", "sum", "vote")]
    score(scene, rules[:1], with_training=False)
    assert calls == {"fits": 3 * 5, "rows": 3 * 100}
    ranking = rank(scene, [*rules, recipe("single-view", "counted", view=1)], plan(scene, repeats=1))
    assert len(ranking.fusion.costs) == 3
    assert calls == {"fits": 3 * 5, "rows": 3 * 200}  # the new rows are training rows, for the instability

    fitted(scene, recipe("stacking", "counted"))
    before = calls.copy()
    fitted(change_view(scene, 0, weight=0.0), recipe("stacking", "counted"))
    assert before["fits"] == 3 * 5 + 3 * 6 and calls == before


def test_the_methods_for_two_labels_share_their_experts_too(calls):
    scene = as_table(design({(s, c): (s, c) for s, c in np.ndindex(2, 3)}, count=10))
    score(scene, [recipe("complementary", "counted"), recipe("separated", "counted")], with_training=False)
    assert calls == {"fits": 7 * 5, "rows": 7 * 60}
    others = [recipe("mediated", "counted", beta=0.5), recipe("hierarchical", "counted", first=1)]
    score(scene, others, with_training=False)
    assert calls == {"fits": 7 * 5, "rows": 7 * 60}


def test_fits_are_not_mixed_up_between_priors_folds_and_true_parameters():
    scene = design([(0, 0), (1, 1)], count=[40, 10])
    table = as_table(scene)
    variations = [scene, change_label(scene, 0, priors="equal"), using(scene, "product", true=True)]
    losses = [score(each, [each.recipe]).tests[0].log_loss[0] for each in variations]
    for protocol in (plan(table, repeats=1), plan(table, 4, 1), plan(table, repeats=1, seed=1), plan(table, repeats=2)):
        losses.append(rank(table, [table.recipe], protocol).rows[0].tally.log_loss[0])
    assert len(set(losses)) == 7


def test_moving_one_blob_refits_only_the_experts_that_learn_from_it(calls):
    scene = design({(s, c): (s, c) for s, c in np.ndindex(3, 4)}, count=10, method=recipe("complementary", "counted"))
    fitted(scene, scene.recipe)
    assert calls["fits"] == 3 + 4
    moved = change_blobs(scene, [5], centre=(1.5, 0.2))
    points = np.random.default_rng(0).normal(1, size=(50, 2))
    found = fitted(moved, moved.recipe).predict(points, probabilities=True)
    assert calls["fits"] == 3 + 4 + 2

    afresh = fit_recipe(moved, moved.recipe, TrainingSet(training(moved))).predict(points, probabilities=True)
    assert calls["fits"] == 2 * (3 + 4) + 2
    np.testing.assert_array_equal(np.hstack(found.log_proba), np.hstack(afresh.log_proba))


def test_other_priors_refit_the_experts_of_the_same_rows():
    scene = design({(s, c): (s, c) for s, c in np.ndindex(2, 2)}, count=[10, 20, 30, 40])
    equal = change_label(scene, 0, priors="equal")
    first, second = (fitted(own, own.recipe).predict(np.zeros((1, 2)), True).log_proba[0] for own in (scene, equal))
    assert second[0, 0] > first[0, 0] + 0.01


def test_moved_rows_keep_their_folds_and_relabelled_ones_get_new_folds(monkeypatch):
    dealt, assign_folds = [], protocols.assign_folds
    monkeypatch.setattr(protocols, "assign_folds", lambda *given: dealt.append(1) or assign_folds(*given))
    scene, some = as_table(design([(0, 0), (1, 1)], count=37)), Selection(points=IntBlock(np.arange(9)))
    edited = move(scene, some, frames(scene)[0], np.ones(2)), relabel(scene, some, 0, 1)
    before, moved, relabelled = (protocols.make_split(own, plan(own), 0).rows.tolist() for own in (scene, *edited))
    assert before == moved != relabelled and len(dealt) == 2
