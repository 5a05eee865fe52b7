"""The made-up forum that `cuda-triage demo` loads. dump/ has it as a Discourse server would send it."""

import shutil
from pathlib import Path

HOST = "sample.cuda-triage.invalid"


def write_sample(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in (Path(__file__).parent / "dump").iterdir():
        shutil.copyfile(file, folder / file.name)
