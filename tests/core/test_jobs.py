"""Sharing work among the cores."""

import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from classifuse import FusionClassifier
from classifuse.core.base import jobs
from classifuse.core.models.classifiers.gaussian import Gaussian


def blas_threads(part=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_blas_keeps_to_one_thread_only_while_helpers_share_the_work(monkeypatch):
    monkeypatch.setattr(jobs, "CORES", 2)
    with threadpool_limits(2):
        if blas_threads() != {2}:
            pytest.skip("this BLAS has no threads to limit")
        assert jobs.in_chunks(blas_threads, 8, 1) == [{1}] * 8
        assert jobs.in_chunks(blas_threads, 8, 1, alone=True) == [{2}] * 8
        assert blas_threads() == {2}


def test_wide_views_are_fitted_side_by_side_to_the_same_result(monkeypatch):
    random, views = np.random.default_rng(0), np.arange(400).reshape(5, 80).tolist()
    y = np.arange(900) % 3
    x = random.standard_normal((900, 400)) + 0.1 * random.standard_normal((3, 400))[y]
    monkeypatch.setattr(jobs, "CORES", 1)
    alone = FusionClassifier(views=views).fit(x, y).predict_log_proba(x)

    threads, meeting, fit = set(), threading.Barrier(2, timeout=20), Gaussian.fit

    def watched(self, data):
        if threading.get_ident() not in threads:
            threads.add(threading.get_ident())
            meeting.wait()
        return fit(self, data)

    monkeypatch.setattr(jobs, "CORES", 2)
    monkeypatch.setattr(Gaussian, "fit", watched)
    np.testing.assert_allclose(FusionClassifier(views=views).fit(x, y).predict_log_proba(x), alone, atol=1e-9)
    assert len(threads) == 2
