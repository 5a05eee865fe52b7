"""`cuda-triage ui`."""

import os
import signal
import sys
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from cuda_triage.flows.cli.options import DEFAULT_DATA, Data
from cuda_triage.flows.runtime.server import API_VARIABLE, prefect_server
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.store import Store

Port = Annotated[int | None, typer.Option("--port", min=1, max=65535, help="The port. Default: any free one.")]
Browser = Annotated[bool, typer.Option("--browser/--no-browser", help="Open it in a browser, when on a terminal.")]


def ui(data: Data = DEFAULT_DATA, port: Port = None, browser: Browser = True) -> None:
    """Open Prefect's UI on past runs, until Ctrl-C."""
    store = Store(data)
    is_private = not os.environ.get(API_VARIABLE)
    if is_private:
        require_store(store)
    with prefect_server(store, ui=True, port=port) as api_url:
        address = api_url.rstrip("/").removesuffix("/api")
        print(f"Prefect's UI is at {address}" + (" (Ctrl-C stops it)" if is_private else ""), flush=True)
        if browser and sys.stdout.isatty():
            webbrowser.open(address)
        if is_private:
            with suppress(KeyboardInterrupt):
                signal.pause()
