"""`cuda-triage correct`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from cuda_triage.flows.cli.closing import run_flow
from cuda_triage.flows.cli.options import DEFAULT_DATA, AsJson, Data, WorkerCount
from cuda_triage.flows.cli.terminal import print_json, say
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.answers.wording import clip
from cuda_triage.warehouse.feedback.corrections import Proposal, corrections_for, read_requests
from cuda_triage.warehouse.feedback.topic_address import topic_id_of
from cuda_triage.warehouse.published import open_warehouse
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.raw.history import read_history
from cuda_triage.warehouse.raw.journal import Correction, storable
from cuda_triage.warehouse.store import Store


def correct(
    topic: Annotated[str | None, typer.Argument(metavar="[TOPIC]", help="Its id, or its address.")] = None,
    family: Annotated[str | None, typer.Option(metavar="F|none", help="The family of the asker's error.")] = None,
    outcome: Annotated[str | None, typer.Option(metavar="O", help="How it ended, such as confirmed.")] = None,
    solution_post: Annotated[
        int | None, typer.Option(metavar="N", help="The post that states what worked.")
    ] = None,
    fix: Annotated[list[str] | None, typer.Option(metavar="F|none", help="What worked. May be repeated.")] = None,
    excerpt: Annotated[
        str | None, typer.Option(metavar="TEXT|none", help="The words of a post that state the fix.")
    ] = None,
    why: Annotated[str | None, typer.Option(metavar="TEXT", help="It becomes the label's evidence.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the topic's correction back.")] = False,
    is_listing: Annotated[bool, typer.Option("--list", help="Show all corrections.")] = False,
    file: Annotated[Path | None, typer.Option("--from", metavar="FILE", help="Many, as JSON Lines or CSV.")] = None,
    data: Data = DEFAULT_DATA,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Correct a topic's labels for good, and publish that at once."""
    is_stating = bool(family or outcome or solution_post is not None or fix or excerpt)
    if [topic is not None, is_listing, file is not None].count(True) != 1 or (
        topic is None and (undo or is_stating)
    ):
        raise UsageError("Give one of: a TOPIC and what to correct; a TOPIC and --undo; --from FILE; --list.")
    if undo and is_stating:
        raise UsageError("--undo takes back the whole correction of a topic, so it goes with no label.")
    store = Store(data)
    require_store(store)
    history = read_history(store)
    if is_listing:
        return _print_list(list(history.corrections.values()), as_json)
    made, undone = list[Correction](), list[int]()
    if topic is not None and undo:
        undone = [topic_id_of(topic, history.forum.url if history.forum else None)]
        if undone[0] not in history.corrections:
            raise UsageError(f"Topic {undone[0]} has no correction to undo. One in a rule file is taken out there.")
    else:
        stated = Proposal(
            topic=topic or "",
            why=why and storable(why),
            family=family,
            outcome=outcome,
            solution_post=solution_post,
            fix=fix or None,
            excerpt=excerpt,
        )
        requests, warnings = (
            read_requests(file, stated.why) if file else ([(f"Topic {clip(topic, 200)}", stated)], [])
        )
        for warning in warnings:
            say(warning, "yellow", stderr=True)
        with open_warehouse(store.warehouse) as connection:
            made = corrections_for(connection, requests, history.corrections)
    for correction in made:
        say(_line(correction), stderr=True)
    return run_flow(
        "correct", [], data, None, as_json, corrections=msgspec.to_builtins(made), undo=undone, workers=workers
    )


def _print_list(corrections: list[Correction], as_json: bool) -> None:
    if as_json:
        print_json(list(map(msgspec.structs.asdict, corrections)))
    for line in () if as_json else list(map(_line, corrections)) or ["No corrections."]:
        say(line)


def _line(correction: Correction) -> str:
    fixes = None if correction.fixes is None else ", ".join(correction.fixes) or "none"
    labels = {
        "family": correction.family,
        "outcome": correction.outcome,
        "solution post": correction.solution_post_number,
        "fix": fixes,
        "excerpt": None if correction.excerpt is None else clip(correction.excerpt, 80) or "none",
    }
    said = "; ".join(f"{name} {value}" for name, value in labels.items() if value)
    return f"Topic {correction.topic_id}: {said} ({clip(correction.why, 300)})"
