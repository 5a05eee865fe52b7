"""Output for people. Forum text goes through here, so that it cannot steer the terminal."""

import json
import sys
from collections.abc import Iterable, Sequence

import msgspec
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from cuda_triage.warehouse.answers.wording import printable

SAMPLE_NOTICE = "These results are from the bundled sample, whose threads are made up."

_PIPED_WIDTH = 200


def plain(text: object, style: str = "") -> Text:
    return Text(printable(text), style=style)


def console(*, stderr: bool = False) -> Console:
    """Results go to standard output, progress and logs to standard error. Markup is never read."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: object, style: str = "", *, stderr: bool = False) -> None:
    """Never wrapped, so that a path or an address can be copied."""
    console(stderr=stderr).print(plain(text, style), soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value), indent=2))


def table_of(words: Sequence[str], numbers: Sequence[str], rows: Iterable[Iterable[str]]) -> Table:
    """Takes the headings of the columns of words, and of those of numbers that follow them."""
    table = Table(*words, *(Column(heading, justify="right") for heading in numbers), box=None, pad_edge=False)
    for cells in rows:
        table.add_row(*map(plain, cells))
    return table
