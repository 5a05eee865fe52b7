"""A run that comes to harm, in a process of its own."""

import importlib
import itertools
import multiprocessing
import os
import resource
import signal

from cuda_triage.schemas.faults import TriageError
from tests.support.stores import load


def die_on_call(module_name, name, fatal_call):
    module = importlib.import_module(f"cuda_triage.{module_name}")
    original, calls = getattr(module, name), itertools.count(1)

    def doomed(*args, **kwargs):
        if next(calls) == int(fatal_call):
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*args, **kwargs)

    setattr(module, name, doomed)


def doomed_run(data, source, fate):
    """Returns its exit code and its error.

    `fate` is `MODULE:FUNCTION:N`, to be killed on that function's Nth call, or a size that no file may exceed.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.warm_up"])
    errors, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run, args=(data, source, fate, sender))
    process.start()
    process.join()
    return process.exitcode, errors.recv() if errors.poll() else None


def _run(data, source, fate, errors):
    if isinstance(fate, int):
        resource.setrlimit(resource.RLIMIT_FSIZE, (fate, fate))
    else:
        die_on_call(*fate.split(":"))
    try:
        load(data, source, views=isinstance(fate, int))  # They make the database the largest file.
    except TriageError as error:
        errors.send(str(error))
