"""`prefect server start`, ending when its standard input closes, as it does however the parent dies."""

import gc
import os
import runpy
import signal
import sys
import threading
import time

_GRACE_SECONDS = 5


def _stop_with_parent() -> None:
    while os.read(0, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    gc.set_threshold(100_000)  # It starts sooner.
    host, port = sys.argv[1:]
    sys.argv = ["prefect", "--no-prompt", "server", "start", "--host", host, "--port", port]
    runpy.run_module("prefect", run_name="__main__")
