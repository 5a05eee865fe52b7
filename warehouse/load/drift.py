"""Schema drift: how the fields in each run's input differ from the known ones and from earlier runs'."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from cuda_triage.schemas.known_fields import KnownField, known_fields
from cuda_triage.schemas.tables.operations import RunRow, SchemaDriftRow
from cuda_triage.warehouse.database import Connection, statement

_Field = tuple[str, str]


@dataclass(frozen=True)
class _Tally:
    type: str
    objects: int
    all_objects: int
    example_topic_id: int | None
    example: str


@dataclass
class _Change:
    field: _Field
    change: str
    expected: set[str]
    found: Sequence[_Tally]
    occurrences: int
    example_topic_id: int | None


def drift_rows(db: Connection, runs: Sequence[RunRow]) -> list[SchemaDriftRow]:
    """`db` must have the ledger's field_counts. Each change is reported by the first run that shows it."""
    census: defaultdict[str, dict[_Field, list[_Tally]]] = defaultdict(dict)
    for run_id, kind, name, *tally in db.execute(statement(__file__, "field_census")).fetchall():
        census[run_id].setdefault((kind, name), []).append(_Tally(*tally))
    types = {field: set(known.types) for field, known in known_fields().items()}
    always_present: set[_Field] = set()
    rows = []
    for run in runs:
        fields = census[run.run_id]
        changes = [*_new_fields_and_types(fields, types), *_vanished(db, run.run_id, fields, always_present, types)]
        rows += [_row(run.run_id, run.started_at, change) for change in changes]
        kinds = {kind for kind, _ in fields}
        always_present = {field for field in always_present if field[0] not in kinds}
        for field, tallies in fields.items():
            types.setdefault(field, set()).update(tally.type for tally in tallies if tally.type != "null")
            is_optional = known_fields().get(field, KnownField()).is_optional
            if not is_optional and sum(tally.objects for tally in tallies) == tallies[0].all_objects:
                always_present.add(field)
    return rows


def _new_fields_and_types(fields: dict[_Field, list[_Tally]], types: dict[_Field, set[str]]) -> Iterator[_Change]:
    for field, tallies in fields.items():
        expected = types.get(field)
        # A field that has only ever been null has no type to change from.
        new = (
            tallies if expected is None else [t for t in tallies if expected and t.type not in {*expected, "null"}]
        )
        if new:
            new = sorted(new, key=lambda tally: (tally.type == "null", tally.type))
            change = "appeared" if expected is None else "changed_type"
            occurrences = sum(tally.objects for tally in new)
            yield _Change(field, change, set(expected or ()), new, occurrences, new[0].example_topic_id)


def _vanished(
    db: Connection,
    run_id: str,
    fields: dict[_Field, list[_Tally]],
    always_present: set[_Field],
    types: dict[_Field, set[str]],
) -> Iterator[_Change]:
    totals = {kind: tallies[0].all_objects for (kind, _), tallies in fields.items()}
    for kind, name in always_present:
        lacking = totals.get(kind, 0) - sum(tally.objects for tally in fields.get((kind, name), ()))
        if lacking:
            parameters = {"run_id": run_id, "object": kind, "field": name}
            [(topic_id,)] = db.execute(statement(__file__, "topic_lacking_field"), parameters).fetchall()
            yield _Change((kind, name), "vanished", set(types[kind, name]), (), lacking, topic_id)


def _row(run_id: str, started_at: datetime, change: _Change) -> SchemaDriftRow:
    return SchemaDriftRow(
        run_id=run_id,
        json_path=".".join(change.field),
        change=change.change,
        expected_type=", ".join(sorted(change.expected)) or None,
        found_type=", ".join(tally.type for tally in change.found) or None,
        occurrences=change.occurrences,
        example_topic_id=change.example_topic_id,
        example=change.found[0].example if change.found else None,
        first_seen=started_at,
    )
