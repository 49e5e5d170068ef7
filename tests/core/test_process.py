import os
import subprocess
import sys
import time
from functools import partial

import pytest

from classifuse.core import ClassifuseError
from classifuse.core.base import process
from classifuse.core.base.jobs import Cancelled, Job, checkpoint
from classifuse.core.base.process import in_process


def is_running(pid):
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def test_results_errors_and_progress_come_back_and_printing_does_no_harm():
    def refuse():
        raise ClassifuseError("No.", "case")

    heard = []
    with Job(lambda *report: heard.append(report)).running():
        pid = in_process(lambda: print("noise", flush=True) or checkpoint("Half", 0.5) or os.getpid())
        with pytest.raises(ClassifuseError, match="No") as raised:
            in_process(refuse)
        assert in_process(os.getpid) == pid != os.getpid()
        with pytest.raises(ClassifuseError, match="helper process stopped"):
            in_process(partial(os._exit, 1))
    assert heard == [("Half", 0.5)] and raised.value.setting == "case"


@pytest.mark.skipif(os.name != "posix", reason="probes processes with a null signal")
def test_cancelling_kills_a_call_that_never_looks_up():
    pids = []
    job = Job(lambda stage, _: pids.append(int(stage)) or job.cancel())
    with job.running(), pytest.raises(Cancelled):
        in_process(lambda: checkpoint(str(os.getpid())) or time.sleep(600))
    assert not is_running(pids[0])


def test_an_idle_helper_leaves(monkeypatch):
    monkeypatch.setattr(process, "IDLE_SECONDS", 0.2)
    with Job().running():
        in_process(os.getpid)
    assert process._idle[-1].process.wait(20) is not None


def test_a_helper_does_not_outlive_a_killed_program():
    code = """
import os, time
from classifuse.core.base.jobs import Job, checkpoint
from classifuse.core.base.process import in_process
with Job(lambda *_: os._exit(9)).running():
    in_process(lambda: checkpoint("Busy") or time.sleep(600))
"""
    # The helper shares the program's standard error, so that stays open for as long as the helper lives.
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=30).returncode == 9
