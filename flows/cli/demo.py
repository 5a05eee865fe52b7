"""`cuda-triage demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from cuda_triage.flows.cli.closing import run_flow
from cuda_triage.flows.cli.options import AsJson, Rules, WorkerCount

SAMPLE = Path(__file__).with_name("sample")
"""A made-up forum, as a Discourse server would send it."""

# Not $CUDA_TRIAGE_DATA: that names the user's real data.
DemoData = Annotated[Path, typer.Option("--data", metavar="DIR", help="The data folder.")]


def demo(
    data: DemoData = Path("demo-data"), rules: Rules = None, workers: WorkerCount = None, as_json: AsJson = False
) -> None:
    """Run the whole pipeline on a bundled sample of made-up threads."""
    sample = [str(SAMPLE)]
    run_flow("run", sample, data, rules, as_json, sources=sample, workers=workers)
    if not as_json:
        folder = shlex.quote(str(data))
        print(
            "\nNext:\n"
            f'  cuda-triage sql "from error_priorities" --data {folder}\n'
            f'  echo "RuntimeError: CUDA out of memory" | cuda-triage lookup --data {folder}'
        )
