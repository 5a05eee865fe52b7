"""Times every view and table macro and the whole `lookup` process and `classify`, and weighs the report.

    .venv/bin/python -m benchmarks.answers DATA_FOLDER

Exits with 1 if anything takes a second or more (ten for the folder of logs), if the report weighs 5 MB or more,
or if a lookup takes over twice the CPU time when the same topics are in three stores.
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import duckdb

from benchmarks.timing import COMMAND
from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse import classify
from cuda_triage.warehouse.database import attach_read_only, connect_for_loading, connect_read_only, create_tables
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.triage.known_fixes import load_known_fixes
from cuda_triage.warehouse.views.definitions import VIEW, read_definitions

SECONDS_ALLOWED = 1.0
FOLDER_SECONDS_ALLOWED = 10.0
MEGABYTES_ALLOWED = 5.0
RATIO_ALLOWED = 2.0
LOGS = 500
CALLS = 100
OWN_RULE = """\
[[known_fix]]
id = "shared_nodes"
title = "Shared nodes"
why = "Another job holds part of the GPU."
family = "out_of_memory"
pattern = 'out of memory'
steps = ["Ask for a whole node."]
matches = ["CUDA out of memory"]
"""
MACRO_CALLS = (
    "fixes_for_family('out_of_memory')",
    "fixes_for_signature('CUDA error: out of memory')",
    "family_resolution(since := '2020-01-01')",
    "family_fixes(since := '2020-01-01')",
    "signature_priorities(since := '2020-01-01')",
    "search_threads('nccl timeout')",
    "search_threads('cuda error out of memory')",
)
QUESTION = "why is my loss nan with mixed precision"
LOG = """\
Traceback (most recent call last):
  File "train.py", line 88, in <module>
    loss.backward()
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 23.65 GiB
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a data folder that `cuda-triage run` has filled")
    parser.add_argument("--repeats", type=int, choices=range(1, 100), default=3, metavar="N")
    options = parser.parse_args()
    store = Store(options.data)
    try:
        print(f"{describe(store)}; median of {options.repeats}\n")
    except (TriageError, UsageError) as error:
        parser.error(str(error))

    relations = [*sorted(d.name for d in read_definitions() if d.kind == VIEW), *MACRO_CALLS]
    jobs = {f"`{relation}`": partial(fetch_all, store, relation) for relation in relations}
    jobs["`lookup`, whole process"] = partial(run_command, store, "lookup", stdin=LOG)
    jobs["`lookup` of a question"] = partial(run_command, store, "lookup", stdin=QUESTION)
    scratch = tempfile.TemporaryDirectory()
    logs, rules = write_logs_and_rules(Path(scratch.name))
    many = f"`lookup` of {LOGS} logs"
    jobs[many] = partial(run_command, store, "lookup", str(logs))
    for name, folder in (("", None), (", with a rule of one's own", rules)):
        classify(LOG, rules=folder)
        jobs[f"{CALLS} calls of `classify` after the first{name}"] = partial(classify_often, folder)
    over = []
    print("| Answer | Seconds | CPU seconds |\n| --- | --- | --- |")
    for name, job in jobs.items():
        wall, cpu = measure(job, options.repeats)
        print(f"| {name} | {wall:.2f} | {cpu:.2f} |", flush=True)
        if wall >= (FOLDER_SECONDS_ALLOWED if name == many else SECONDS_ALLOWED):
            over.append(name)
    scratch.cleanup()

    print("\n| In three stores against one | Seconds | CPU seconds |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as parts:
        forums = split(store, Path(parts), 3)
        for name, text in (("`lookup`", LOG), ("`lookup` of a question", QUESTION)):
            one, three = (
                measure(partial(run_command, each, "lookup", stdin=text), options.repeats)
                for each in (store, forums)
            )
            print(f"| {name} | {three[0] / one[0]:.2f} times | {three[1] / one[1]:.2f} times |", flush=True)
            if three[1] > RATIO_ALLOWED * one[1]:
                over.append(f"{name} in three stores")

    megabytes = report_megabytes(store)
    print(f"\nThe report weighs {megabytes:.2f} MB.")
    if megabytes >= MEGABYTES_ALLOWED:
        over.append("the report")
    print(f"Over the limit: {', '.join(over)}." if over else "Everything is within its limit.")
    return 1 if over else 0


def describe(store: Store) -> str:
    with connect_read_only(store.warehouse) as connection:
        [(topics, errors)] = connection.execute("select count(*), count(family) from topic_resolution").fetchall()
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, DuckDB {duckdb.__version__}"
    return f"{topics:,} topics, {errors:,} with a GPU error; {machine}"


def split(store: Store, folder: Path, parts: int) -> Store:
    """A folder of stores, each with a part of the topics as a forum of its own."""
    for part in range(parts):
        (each := Store(folder / str(part))).root.mkdir()
        with connect_for_loading(each.warehouse, folder) as connection:
            attach_read_only(connection, store.warehouse, "whole")
            create_tables(connection)
            for name, table in TABLES.items():
                its_part = f"where topic_id % {parts} = {part}" * ("topic_id" in table.row.__struct_fields__)
                connection.execute(f"insert into {name} by name from whole.{name} {its_part}")
            connection.execute(f"update snapshot set forum_url = 'https://forum{part}.example'")
    return Store(folder)


def measure(job: Callable[[], None], repeats: int) -> tuple[float, float]:
    """Median wall and CPU seconds, child processes included."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        job()
        walls.append(time.perf_counter() - wall)
        cpus.append(sum(os.times()[:4]) - cpu)
    return statistics.median(walls), statistics.median(cpus)


def fetch_all(store: Store, relation: str) -> None:
    """On a new connection, so that DuckDB has nothing cached."""
    with connect_read_only(store.warehouse) as connection:
        connection.execute(f"from {relation}").fetchall()


def run_command(store: Store, *arguments: str, stdin: str = "") -> None:
    command = [str(COMMAND), *arguments, "--data", str(store.root)]
    subprocess.run(command, input=stdin, text=True, stdout=subprocess.DEVNULL, check=True)


def write_logs_and_rules(folder: Path) -> tuple[Path, Path]:
    """Each log is a hundred lines of progress, and the example of one of the known fixes."""
    (logs := folder / "logs").mkdir()
    progress = "".join(f"10:00:00 INFO step {step} loss {1 / step:.4f}\n" for step in range(1, 101))
    for number, fix in zip(range(LOGS), cycle(load_known_fixes(None).rules.rules)):
        ending = f"srun: error: gpu{number % 16}: task 0: Exited with exit code 1"
        (logs / f"slurm-{number}.out").write_text(f"{progress}{fix.matches[0]}\n{ending}\n", "utf-8")
    (rules := folder / "rules").mkdir()
    (rules / "ours.toml").write_text(OWN_RULE)
    return logs, rules


def classify_often(rules: Path | None) -> None:
    for _ in range(CALLS):
        classify(LOG, rules=rules)


def report_megabytes(store: Store) -> float:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "resolution.html"
        run_command(store, "report", "--output", str(report))
        return report.stat().st_size / 1e6


if __name__ == "__main__":
    sys.exit(main())
