import sys
import threading

import numpy as np
import pytest
from driving import MOVE, RELEASE, pixels, wait
from helpers import design
from PySide6.QtCore import QObject, QTimer
from threadpoolctl import threadpool_info, threadpool_limits

from classifuse.app import follower
from classifuse.app.canvas import drawing
from classifuse.app.worker import Worker
from classifuse.core.base.jobs import checkpoint


@pytest.fixture
def worker(qapp):
    owner = QObject()
    worker = Worker(owner)
    worker.heard = []
    worker.delivered.connect(worker.heard.append)
    worker.failed.connect(worker.heard.append)
    yield worker
    worker.close()


def test_one_job_runs_and_only_the_newest_waits(worker):
    gate, started = threading.Event(), []
    worker.submit(lambda: gate.wait() and "first", patience=60)
    for number in range(50):
        worker.submit(lambda number=number: started.append(number) or number)
    gate.set()
    wait(lambda: not worker.busy)
    assert worker.heard == ["first", 49] and started == [49]


def test_a_slow_job_gives_way_to_the_next(worker):
    def endless():
        while True:
            checkpoint()

    worker.submit(endless, patience=0.01)
    worker.submit(lambda: "next")
    wait(lambda: not worker.busy)
    assert worker.heard == ["next"]


def test_a_job_that_cannot_be_interrupted_is_left_behind_unheard(worker):
    gate = threading.Event()
    worker.submit(lambda: gate.wait() and "late")
    worker.submit(lambda: "next")
    wait(lambda: worker.heard)
    gate.set()
    wait(lambda: not worker._abandoned)
    assert worker.heard == ["next"]


@pytest.fixture
def gate(monkeypatch):
    """While it is shut, no picture can be finished."""
    gate, compute_pictures = threading.Event(), drawing.compute_pictures
    gate.set()
    gate.calls = 0

    def held(*arguments):
        gate.calls += 1
        checkpoint("Growing trees", 0.4)
        while not gate.wait(0.005):
            checkpoint("Growing trees", 0.4)
        return compute_pictures(*arguments)

    monkeypatch.setattr(drawing, "compute_pictures", held)
    yield gate
    gate.set()


def test_handles_stay_live_and_a_late_picture_is_marked_with_progress(user, gate):
    gate.clear()
    user.drag(user.scene.blobs[0].centre, (-3, 2))
    assert abs(user.canvas.plots[0].shapes[0].centre - complex(*user.spot((-3, 2)).toTuple())) < 1e-6
    wait(lambda: user.canvas.stage.waiting == "Growing trees… 40%")
    assert user.fill((2.8, -2.5)) is None  # faded, so that it cannot pass for the current one
    gate.set()
    user.settle()
    assert user.fill((2.8, -2.5)) == "B"


def test_the_scores_wait_for_a_slow_picture(user, gate):
    scores = user.workspace.scores
    wait(lambda: scores.settled)
    gate.clear()
    user.act("redraw")
    wait(lambda: scores.protocol.text() == "Scoring…" or scores.settled)
    assert not scores.worker.busy and scores.result[0] is not user.scene
    gate.set()
    wait(lambda: scores.settled)
    assert scores.result[0] is user.scene


def test_quick_mouse_moves_leave_no_backlog(user, gate):
    user.open(design([(-2, 0), (2, 0)], 0.5, 2500))
    gate.calls = 0
    user.drag((-2, 0), (-1, 1), release=False, moves=200)
    user.settle()
    assert gate.calls <= 3 and user.canvas.pictures.shown.request.scene is user.scene
    user.mouse(MOVE, (-1, 1.5))
    user.mouse(RELEASE, (-1, 1.5))
    user.settle()
    np.testing.assert_allclose(user.canvas.pictures.shown.request.scene.blobs[0].centre, (-1, 1.5))
    assert gate.calls <= 5


def test_every_pixel_is_checked_after_a_pause_and_then_the_window_rests(user):
    wait(lambda: user.canvas.pictures.shown.quality == "thorough" and user.workspace.scores.settled)
    wait(lambda: not any(timer.isActive() for timer in user.window.findChildren(QTimer)))
    assert user.canvas.plots[0].drawing.picture.fade_step == 1


def test_the_picture_during_a_drag_looks_like_the_one_at_rest(user):
    shots, viewport = {}, user.canvas.plots[0].viewport()
    user.drag(user.scene.blobs[0].centre, (-1.5, 0.3), moves=1, release=False)

    def shoot():
        if user.canvas.pictures.arrived:
            shots[user.canvas.plots[0].drawing.picture.spacing] = pixels(viewport.grab().toImage())

    user.canvas.drawn.connect(shoot)
    user.mouse(MOVE, (-1, 0.5))
    wait(lambda: 1 in shots)
    assert shots.keys() == {4, 1}
    assert (np.abs(shots[4] - shots[1]).max(axis=2) > 60).mean() < 0.004


def test_an_error_is_shown_in_place_of_the_picture_and_the_next_edit_works(user, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(drawing, "compute_pictures", lambda *_: 1 / 0)
        user.act("redraw")
        user.settle()
    assert "ZeroDivisionError" in user.canvas.plots[0].drawing.picture.problem and user.fill((2.8, -2.5)) is None
    user.act("undo")
    user.settle()
    assert user.fill((2.8, -2.5)) == "B"


def test_one_thread_takes_job_after_job_and_ends_with_its_worker(worker):
    for count in (1, 2):
        worker.submit(threading.current_thread)
        wait(lambda count=count: len(worker.heard) == count and not worker.busy)
    first, second = worker.heard
    assert first is second and first.is_alive()
    worker.close()
    wait(lambda: not first.is_alive())


def test_a_follower_waits_while_a_frame_is_on_its_way(user, monkeypatch):
    monkeypatch.setattr(follower, "RIGHT_OF_WAY", frame := follower._RightOfWay())
    begun, released, seen = threading.Event(), threading.Event(), []

    def work():
        begun.set()
        checkpoint()
        return released.is_set()

    panel = follower.Follower(user.window, user.document, lambda: work, 0, 60_000, 0)
    panel.delivered.connect(seen.append)
    frame.claim(60)
    panel.ask()
    wait(begun.is_set)
    assert panel.busy
    released.set()
    frame.release()
    wait(lambda: panel.settled)
    assert seen == [True]


def test_a_drag_leaves_blas_with_the_threads_that_it_had(user):
    with threadpool_limits(2):
        before = threadpool_info()
        user.drag(user.scene.blobs[0].centre, (-3, 2))
        user.settle()
        assert all(pool in threadpool_info() for pool in before)


def test_a_job_that_calls_exit_fails_and_the_next_one_runs(worker, capsys):
    for work in (sys.exit, lambda: "next"):
        worker.submit(work)
        wait(lambda: not worker.busy)
    assert "SystemExit" in worker.heard[0] and worker.heard[1] == "next"
