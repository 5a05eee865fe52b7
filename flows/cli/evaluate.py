"""`cuda-triage evaluate`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from cuda_triage.flows.cli.options import DEFAULT_DATA, AsJson, Data
from cuda_triage.flows.cli.terminal import console, plain, print_json, say
from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.answers.wording import counted
from cuda_triage.warehouse.feedback import evaluation
from cuda_triage.warehouse.feedback.labels_file import Label, read_labels
from cuda_triage.warehouse.published import open_warehouse
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.raw.lock import exclusive_run
from cuda_triage.warehouse.store import RESOLUTION_REPORT, Store

_IDS_SHOWN = 5


def evaluate(
    file: Annotated[Path, typer.Argument(metavar="LABELS", help="JSON Lines or CSV: a topic_id and its labels.")],
    data: Data = DEFAULT_DATA,
    as_json: AsJson = False,
) -> None:
    """Score the warehouse against your own labels. The report then shows the result."""
    store = Store(data)
    labels, warnings = read_labels(file)
    with open_warehouse(store.warehouse) as connection:
        result = evaluation.evaluate(connection, labels)
    if not result.topics:
        raise UsageError(f"None of the topics in {file} is in the warehouse, or all are marked ambiguous.")
    if result.not_stored:
        warnings.append(
            f"Not stored, and so left out: {counted(len(result.not_stored), 'topic')} ({_ids(result.not_stored)})."
        )
    if result.corrected:
        warnings.append(
            f"Your corrections decide {counted(result.corrected, 'scored topic')}, which flatters the rest."
        )
    if as_json:
        print_json(result)
    else:
        console().print(_table(result), *map(_both_readers, result.readers), sep="\n")
    try:
        _keep(store, file, labels)
    except (TriageError, OSError) as error:
        warnings.append(f"The report will not show this result: {error}")
    for warning in warnings:
        say(warning, "yellow", stderr=True)


def _keep(store: Store, file: Path, labels: list[Label]) -> None:
    from cuda_triage.warehouse.answers.report import write_resolution_report
    from cuda_triage.warehouse.load.publish import copy_reports

    require_store(store)
    with exclusive_run(store) as run_id:
        entry = evaluation.keep_labels(store, run_id, file.name, labels)
        write_resolution_report(store.warehouse, store.current / RESOLUTION_REPORT, evaluation=entry)
        copy_reports(store, RESOLUTION_REPORT)


def _table(result: evaluation.Evaluation) -> Table:
    table = Table(f"On {counted(result.topics, 'topic')}", box=None, pad_edge=False)
    for heading in ("Score", "95% interval", "Cases"):
        table.add_column(heading, justify="right")
    table.add_column("Wrong in topics")
    for figure in result.measures:
        interval = f"{figure.low:.2f} to {figure.high:.2f}"
        table.add_row(figure.name, f"{figure.value:.2f}", interval, f"{figure.cases:,}", _ids(figure.misses))
    return table


def _both_readers(both: evaluation.SideBySide) -> Table:
    table = Table(f"\nOn the {counted(both.topics, 'topic')} that it read", box=None, pad_edge=False)
    table.add_column(plain(both.model))
    table.add_column("Built-in reader")
    for pair in both.pairs():
        table.add_row(pair[0].name, *(f"{each.value:.2f} ({each.low:.2f} to {each.high:.2f})" for each in pair))
    return table


def _ids(topic_ids: list[int]) -> str:
    return ", ".join(map(str, topic_ids[:_IDS_SHOWN])) + ", …" * (len(topic_ids) > _IDS_SHOWN)
