import multiprocessing
import os
import signal
import subprocess
import sys

import psutil

from cuda_triage.flows.runtime.processes import local_workers


def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting():
    with local_workers(1, print) as workers:
        others = set(multiprocessing.active_children())
        answer = workers.executor.submit(os.getpid)
        [worker] = set(multiprocessing.active_children()) - others
        os.kill(worker.pid, signal.SIGINT)
        assert answer.result() == worker.pid


def test_stopping_ends_a_busy_worker():
    with local_workers(1, print) as workers:
        worker = workers.executor.submit(os.getpid).result()
        workers.executor.submit(signal.pause)
    assert not psutil.pid_exists(worker)


def test_workers_do_not_run_an_unguarded_script_again(tmp_path):
    (tmp_path / "script.py").write_text(
        "from cuda_triage.flows.runtime.processes import local_workers\n"
        "with local_workers(1, print) as workers:\n"
        "    print(*workers.map(abs, [-1, -2]))\n"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1 2\n", "")
