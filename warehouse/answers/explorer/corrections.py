"""Corrections, which wait in their topic's own store until they are published together."""

import threading

from starlette.responses import Response

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.answers.explorer import threads
from cuda_triage.warehouse.answers.explorer.visit import Visit
from cuda_triage.warehouse.feedback.corrections import Proposal, corrections_for
from cuda_triage.warehouse.feedback.drafts import editing_drafts, read_drafts
from cuda_triage.warehouse.feedback.sheets import converted, one_value_each
from cuda_triage.warehouse.published import open_warehouse
from cuda_triage.warehouse.raw.history import read_history

_WHY = "Corrected in the explorer."
_PUBLISHING = threading.Lock()


def propose(visit: Visit) -> Response:
    """The form's fields replace those that wait. It is checked now, so that it cannot hold up the others later."""
    store, own_id = visit.home()
    where, earlier = "Not saved", read_history(store).corrections
    with editing_drafts(store.waiting_corrections) as drafts:
        stated = drafts.get(own_id, {}) | visit.filled("fix")
        line = one_value_each(where, (pair for pair in stated.items() if pair[1]))
        line.setdefault("why", _WHY)
        try:
            proposal = converted(where, line | {"topic": str(own_id)}, Proposal)
            with open_warehouse(store.warehouse, for_sql="") as connection:
                corrections_for(connection, [(where, proposal)], earlier)
        except UsageError as error:
            return threads.thread(visit, stated, str(error))
        drafts[own_id] = line
    return visit.go_to(f"/threads/{visit.topic_id}")


def discard(visit: Visit) -> Response:
    store, own_id = visit.home()
    with editing_drafts(store.waiting_corrections) as drafts:
        drafts.pop(own_id, None)
    return visit.go_to("/corrections")


def waiting(visit: Visit, runs: list[tuple[bool, str]] | None = None) -> Response:
    drafts = visit.drafts("waiting_corrections")
    titles = {row["topic_id"]: row["title"] for row in visit.rows("titles", topic_ids=list(drafts))}
    return visit.page("corrections.html", drafts=drafts, titles=titles, runs=runs or [])


def publish(visit: Visit) -> Response:
    """One run a store. What is changed while it lasts goes on waiting."""
    runs = []
    with _PUBLISHING:
        for store in visit.explorer.stores:
            if sent := read_drafts(store.waiting_corrections):
                is_published, said = visit.explorer.publish(store)
                runs.append((is_published, said))
                with editing_drafts(store.waiting_corrections) as drafts:
                    drafts |= {id_: {} for id_, line in sent.items() if is_published and drafts.get(id_) == line}
    return waiting(visit, runs)
