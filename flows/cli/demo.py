"""`cuda-triage demo`."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from cuda_triage.flows.cli.closing import run_flow
from cuda_triage.flows.cli.options import AsJson, Rules, WorkerCount

# Not $CUDA_TRIAGE_DATA: that names the user's real data.
DemoData = Annotated[Path, typer.Option("--data", metavar="DIR", help="The data folder.")]


def demo(
    data: DemoData = Path("demo-data"), rules: Rules = None, workers: WorkerCount = None, as_json: AsJson = False
) -> None:
    """Run the whole pipeline on a bundled sample of made-up threads."""
    from cuda_triage.flows.sample import write_sample

    with TemporaryDirectory() as temporary:
        sample = Path(temporary, "made-up-sample")
        sample.mkdir()
        write_sample(sample)
        run_flow("run", [str(sample)], data, rules, as_json, sources=[str(sample)], workers=workers)
    if not as_json:
        folder = shlex.quote(str(data))
        print(
            "\nNext:\n"
            f'  cuda-triage sql "from error_priorities" --data {folder}\n'
            f'  echo "RuntimeError: CUDA out of memory" | cuda-triage lookup --data {folder}'
        )
