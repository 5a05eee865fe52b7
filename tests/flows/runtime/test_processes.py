import os
import signal

from cuda_triage.flows.runtime.processes import local_workers


def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting():
    with local_workers(1) as workers:
        answer = workers.executor.submit(os.getpid)
        [worker] = workers.executor._processes
        os.kill(worker, signal.SIGINT)
        assert answer.result() == worker
