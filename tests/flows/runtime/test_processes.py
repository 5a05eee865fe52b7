import multiprocessing
import os
import signal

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
