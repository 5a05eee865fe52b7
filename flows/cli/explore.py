"""`cuda-triage explore`."""

import subprocess
import sys
import threading
import webbrowser
from contextlib import suppress

from cuda_triage.flows.cli.options import Browser, Port, Stores
from cuda_triage.flows.runtime.server import listen
from cuda_triage.warehouse.store import Store, stores_at

_THIS_PROGRAM = (sys.executable, "-P", "-c", "from cuda_triage.flows.cli.main import main; main()")


def explore(data: Stores = None, port: Port = None, browser: Browser = True) -> None:
    """Browse, correct and review threads, and look up logs, in a browser. It runs until Ctrl-C."""
    import uvicorn

    from cuda_triage.warehouse.answers.explorer.app import HOST, explorer_app
    from cuda_triage.warehouse.answers.explorer.visit import Explorer
    from cuda_triage.warehouse.published import open_warehouse

    stores = stores_at(data)
    with open_warehouse([store.warehouse for store in stores], for_sql=""):
        app = explorer_app(Explorer(stores, _publish))
    listener = listen(port)
    address = f"http://{HOST}:{listener.getsockname()[1]}/"
    print(address, flush=True)
    print("The explorer is at that address. Ctrl-C stops it.", file=sys.stderr)
    if browser and sys.stdout.isatty():  # A browser in the terminal would not return before it has its page.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])


def _publish(store: Store) -> tuple[bool, str]:
    """In a process of its own, since a run takes over the environment and the signals."""
    command = [*_THIS_PROGRAM, "correct", f"--from={store.waiting_corrections}", f"--data={store.root}"]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return run.returncode == 0, run.stderr if run.returncode else run.stdout
