"""`cuda-triage lookup`."""

import os
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cuda_triage.flows.cli.options import AsJson, RulesForNow, Stores
from cuda_triage.flows.cli.terminal import console, print_json
from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse import classify
from cuda_triage.warehouse.answers.lookup.log_text import log_pieces, text_pieces
from cuda_triage.warehouse.answers.wording import clip
from cuda_triage.warehouse.store import rules_of, stores_at

_LIKE_A_PATH = re.compile(r"(?i)^[.~]*/|^[a-z]:\\|/$|\.(?:log|txt|out|err|jsonl?|gz)(?:\.\d+)?$")


def lookup(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Logs, a folder of logs, or a message in quotes. Without any, or with -, standard input.",
        ),
    ] = None,
    data: Stores = None,
    rules: RulesForNow = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit", min=1, max=100, help="Actions, fixes and threads for an error: 3, or 5 with --all or --json."
        ),
    ] = None,
    in_full: Annotated[
        bool, typer.Option("--all", help="Answer every error, and add the weaker evidence and unconfirmed advice.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say what to do about the error in a log, or count the causes in many logs."""
    import msgspec

    from cuda_triage.warehouse.answers.lookup.answer import look_up
    from cuda_triage.warehouse.answers.lookup.many_logs import look_up_each, show_causes
    from cuda_triage.warehouse.answers.lookup.screen import Screen

    stores, limit = stores_at(data), limit or (5 if in_full or as_json else 3)
    databases, screen = [store.warehouse for store in stores], Screen(console(), limit, in_full)
    answer_to = partial(look_up, user_rules=rules or rules_of(stores), thread_limit=limit, found_before={})
    names = names or ["-"]
    if len(names) == 1 and not (_exists(names[0]) and Path(names[0]).is_dir()):
        answer = answer_to(_file_or_text(names[0]), databases)
        answers = {Path(): answer}
        if as_json:
            print_json(answer)
        else:
            screen.answer(answer)
    else:
        if missing := [name for name in names if not _exists(name)]:
            raise UsageError(
                f"Cannot read {clip(missing[0], 200)}: No such file. If it is a message, put it in quotes."
            )
        # The count of causes shows no evidence, and so does not wait for it.
        read = partial(answer_to, database=databases if as_json else None)
        answers, unread = look_up_each(list(map(Path, names)), partial(_read, may_be_empty=True), read)
        if as_json:
            logs = [{"path": str(path), **msgspec.to_builtins(each)} for path, each in answers.items()]
            reasons = [{"path": str(path), "reason": reason} for path, reason in unread.items()]
            print_json({"logs": logs, "unread": reasons})
        else:
            show_causes(screen, answers, unread)
    for answer in answers.values():
        if answer.warehouse_fault:
            raise TriageError(answer.warehouse_fault)


def _exists(name: str) -> bool:
    return name == "-" or os.path.lexists(name)


def _file_or_text(name: str) -> Iterator[str]:
    if _exists(name) or not _is_text(name):
        return _read(name)
    print("No file has this name, so it is read as text.", file=sys.stderr)
    return text_pieces(name)


def _is_text(name: str) -> bool:
    """A mistyped name must not pass for a log in which nothing is found."""
    if len(name.split()) < 2:
        return name.isidentifier() and bool(classify(name))
    is_like_a_path = _LIKE_A_PATH.search(name) or ("/" in name and _exists(name.partition("/")[0]))
    return "\n" in name or ": " in name or not is_like_a_path


def _read(name: str, may_be_empty: bool = False) -> Iterator[str]:
    if name == "-" and sys.stdin.isatty():
        console(stderr=True).print("Paste the log, then press Ctrl-D on a new line.")
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as log:
            yield from log_pieces(log, "Standard input" if name == "-" else name, may_be_empty=may_be_empty)
    except OSError as error:
        raise UsageError(
            f"Cannot read {clip(name, 200)}: {error.strerror}. Name a log file, or pipe one in."
        ) from None
