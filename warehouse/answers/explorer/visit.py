"""One request. It opens the warehouse and reads the drafts afresh, and so follows each new build."""

import shlex
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.tables.errors import FAMILIES
from cuda_triage.schemas.tables.outcomes import CORRECTABLE_OUTCOMES, FIXES
from cuda_triage.warehouse.answers.pages import environment, showable
from cuda_triage.warehouse.answers.wording import OUTCOME_MEANINGS
from cuda_triage.warehouse.database import Connection, all_statements, statement
from cuda_triage.warehouse.feedback.drafts import read_drafts
from cuda_triage.warehouse.feedback.sheets import Line
from cuda_triage.warehouse.forums import Forum, forums_of, locate
from cuda_triage.warehouse.published import SAMPLE_NOTICE, Record, open_warehouse, records, snapshot
from cuda_triage.warehouse.store import Store

Stated = TypeVar("Stated")

_HERE = Path(__file__).parent
_ALL_SQL = all_statements(__file__)
_PAGES = environment(_HERE / "templates", _HERE.parent / "report" / "templates")
_PAGES.filters.update(words=lambda term: term.replace("_", " "), quoted=lambda path: shlex.quote(str(path)))
_PAGES.globals.update(families=FAMILIES, fixes=FIXES, outcomes=CORRECTABLE_OUTCOMES, meanings=OUTCOME_MEANINGS)
# In another site's frame, a page could be made to take a click.
_HEADERS = {"Content-Security-Policy": "frame-ancestors 'none'", "Cache-Control": "no-cache"}


@dataclass(frozen=True)
class Explorer:
    stores: list[Store]
    publish: Callable[[Store], tuple[bool, str]]
    """Publishes a store's waiting corrections. Gives whether it did, and what the run said."""


@dataclass
class Visit:
    explorer: Explorer
    request: Request
    fields: QueryParams
    """Those of the form, or of the address."""
    opened: ExitStack
    is_sample: bool = False

    @property
    def databases(self) -> list[Path]:
        return [store.warehouse for store in self.explorer.stores]

    @cached_property
    def connection(self) -> Connection:
        connection = self.opened.enter_context(open_warehouse(self.databases, _ALL_SQL))
        self.is_sample = snapshot(connection)["is_sample"]
        return connection

    @cached_property
    def forums(self) -> list[Forum]:
        return forums_of(self.connection)

    @property
    def topic_id(self) -> int:
        return int(self.request.path_params["topic_id"])

    def home(self) -> tuple[Store, int]:
        """The store of the topic in the address, and its id there."""
        forum, own_id = locate(self.forums, self.topic_id)
        return self.explorer.stores[forum.given], own_id

    def own_id(self, id_: int) -> int:
        return locate(self.forums, id_)[1]

    def drafts(self, file: str) -> dict[int, Line]:
        """From that file of each store, by the ids of the tables."""
        files = list(map(attrgetter(file), self.explorer.stores))
        return {f.offset + id_: line for f in self.forums for id_, line in read_drafts(files[f.given]).items()}

    def rows(self, name: str, **parameters: Any) -> list[Record]:
        return records(self.connection, statement(__file__, name), parameters)

    def stated(self, kind: type[Stated]) -> Stated:
        """What the address says."""
        try:
            return msgspec.convert({k: v for k, v in self.request.query_params.items() if v}, kind, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"The address is wrong: {error}.") from None

    def filled(self, *lists: str) -> Line:
        """The form's fields, blank ones too. Those named may be repeated."""
        many = {name: list(filter(None, self.fields.getlist(name))) for name in lists if name in self.fields}
        return {name: value.strip() for name, value in self.fields.items()} | many

    def address(self, path: str, **changes: object) -> str:
        """With this address's parameters."""
        parameters = {name: value for name, value in {**self.request.query_params, **changes}.items() if value}
        return f"{path}?{urlencode(parameters)}".rstrip("?")

    def go_to(self, address: str) -> Response:
        return RedirectResponse(address, 303)

    def page(self, template: str, status: int = 200, fault: str | None = None, **values: Any) -> Response:
        files = [store.waiting_corrections for store in self.explorer.stores]
        count = sum(path.read_bytes().count(b"\n") for path in files if path.exists())
        notice = SAMPLE_NOTICE * self.is_sample
        html = _PAGES.get_template(template).render(values, visit=self, fault=fault, waiting=count, notice=notice)
        return HTMLResponse(showable(html), status, _HEADERS)
