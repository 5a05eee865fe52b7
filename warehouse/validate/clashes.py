"""Finds input from another forum by its topics: they bear the ids of others."""

from dataclasses import dataclass

from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.database import connect_for_building, statement
from cuda_triage.warehouse.parquet import view_files
from cuda_triage.warehouse.raw.history import ArchivedInput, History, Standing
from cuda_triage.warehouse.validate.ledger import ledger_path


@dataclass(frozen=True)
class Clash:
    intruder: ArchivedInput
    """Of the two inputs, the one that came to the store later."""
    message: str


def find_clash(build: Build, history: History) -> Clash | None:
    inputs = history.inputs
    hosts = {"input_ids": [*inputs], "hosts": [min(each.input.forums, default=None) for each in inputs.values()]}
    with connect_for_building(build.work) as db:
        view_files(db, "records", [ledger_path(build.folder, "records")])
        clashes = db.execute(statement(__file__, "clashes"), hosts).fetchall()
    if not clashes:
        return None
    arrival = {id_: (each.standing is Standing.PENDING, place) for place, (id_, each) in enumerate(inputs.items())}
    topic_id, *sides = clashes[0]
    firsts = [(min(input_ids, key=arrival.__getitem__), day) for day, input_ids in (sides[:2], sides[2:])]
    (held, held_day), (intruder, day) = sorted(firsts, key=lambda first: arrival[first[0]])
    return Clash(
        inputs[intruder],
        f"Different topics share an id ({len(clashes):,} in all), so the input is not from one forum. Topic "
        f"{topic_id} was opened on {held_day} in {inputs[held].input.source}, and on {day}, under another title, "
        f"in {inputs[intruder].input.source}. Load each forum into a --data folder of its own.",
    )
