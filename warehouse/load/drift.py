"""Schema drift: how the fields in each run's input differ from the known ones and from earlier runs'."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from cuda_triage.schemas.known_fields import KnownField, known_fields
from cuda_triage.schemas.tables.operations import RunRow, SchemaDriftRow
from cuda_triage.warehouse.database import Connection, statement

_Field = tuple[str, str]
_Census = dict[_Field, list["_Tally"]]


@dataclass(frozen=True)
class _Tally:
    type: str
    objects: int
    all_objects: int
    example_topic_id: int | None
    example: str


def drift_rows(db: Connection, runs: Sequence[RunRow]) -> list[SchemaDriftRow]:
    """`db` must have the ledger's field_counts. Each change is reported by the first run that shows it."""
    census: defaultdict[str, _Census] = defaultdict(dict)
    for run_id, kind, name, *tally in db.execute(statement(__file__, "field_census")).fetchall():
        census[run_id].setdefault((kind, name), []).append(_Tally(*tally))
    types = {field: set(known.types) for field, known in known_fields().items()}
    always_present: set[_Field] = set()
    rows = []
    for run in runs:
        fields = census[run.run_id]
        rows += [*_new_fields_and_types(run, fields, types), *_vanished(db, run, fields, always_present, types)]
        kinds = {kind for kind, _ in fields}
        always_present = {field for field in always_present if field[0] not in kinds}
        for field, tallies in fields.items():
            types.setdefault(field, set()).update(tally.type for tally in tallies if tally.type != "null")
            is_optional = known_fields().get(field, KnownField()).is_optional
            if not is_optional and sum(tally.objects for tally in tallies) == tallies[0].all_objects:
                always_present.add(field)
    return rows


def _new_fields_and_types(run: RunRow, fields: _Census, types: dict[_Field, set[str]]) -> Iterator[SchemaDriftRow]:
    for field, tallies in fields.items():
        expected = types.get(field)
        # A field that has only ever been null has no type to change from.
        if new := [t for t in tallies if expected is None or (expected and t.type not in {*expected, "null"})]:
            new.sort(key=lambda tally: (tally.type == "null", tally.type))
            change = "appeared" if expected is None else "changed_type"
            row = _row(run, field, change, expected or (), sum(t.objects for t in new), new[0].example_topic_id)
            yield replace(row, found_type=", ".join(tally.type for tally in new), example=new[0].example)


def _vanished(
    db: Connection, run: RunRow, fields: _Census, always_present: set[_Field], types: dict[_Field, set[str]]
) -> Iterator[SchemaDriftRow]:
    totals = {kind: tallies[0].all_objects for (kind, _), tallies in fields.items()}
    for kind, name in always_present:
        if lacking := totals.get(kind, 0) - sum(tally.objects for tally in fields.get((kind, name), ())):
            parameters = {"run_id": run.run_id, "object": kind, "field": name}
            [(topic_id,)] = db.execute(statement(__file__, "topic_lacking_field"), parameters).fetchall()
            yield _row(run, (kind, name), "vanished", types[kind, name], lacking, topic_id)


def _row(
    run: RunRow, field: _Field, change: str, expected: Iterable[str], occurrences: int, topic_id: int | None
) -> SchemaDriftRow:
    return SchemaDriftRow(
        run_id=run.run_id,
        json_path=".".join(field),
        change=change,
        expected_type=", ".join(sorted(expected)) or None,
        found_type=None,
        occurrences=occurrences,
        example_topic_id=topic_id,
        example=None,
        first_seen=run.started_at,
    )
