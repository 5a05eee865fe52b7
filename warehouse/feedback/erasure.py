"""Erasing on request: finds what would go, and commits the store to it. The next build rewrites the archive."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from cuda_triage.schemas.faults import TriageError, UsageError
from cuda_triage.warehouse.feedback.drafts import editing_drafts
from cuda_triage.warehouse.raw import archive
from cuda_triage.warehouse.raw.durable import checksum
from cuda_triage.warehouse.raw.erasure import ERASED, Erasure, as_id, name_hash
from cuda_triage.warehouse.raw.format import write_format
from cuda_triage.warehouse.raw.history import History, read_history
from cuda_triage.warehouse.raw.journal import Corrected, Entry, Erased, Evaluated, Finished, Journal
from cuda_triage.warehouse.raw.readings import forget_answers, reading_log
from cuda_triage.warehouse.raw.segments import read_segment
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.validate.admission import admit
from cuda_triage.warehouse.validate.contents import read
from cuda_triage.warehouse.validate.erasing import Eraser, Traces
from cuda_triage.warehouse.workers import Workers


@dataclass
class Survey:
    erasure: Erasure
    """With all that was erased before."""
    traces: Traces = field(default_factory=Traces)
    damaged: list[Path] = field(default_factory=list)
    """Segments of withdrawn or blocked input that cannot be read."""


def survey(
    store: Store, workers: Workers, user: str | None = None, post: int | None = None, topic: int | None = None
) -> Survey:
    """Changes nothing. It reads the archive again for as long as that teaches it more, such as a former name."""
    history = read_history(store)
    archive.verify(store, history)
    before = history.access().erased or Erasure(secrets.token_hex(16))
    erasure = before | (asked := _asked_for(before, history, user, post, topic))
    is_repeated = replace(erasure, host=None) == replace(before, host=None)
    is_sound = {path: checksum(path) == path.stem for path in sorted(store.segments.glob("*.zst"))}
    paths = [path for path in is_sound if is_sound[path]]
    while True:
        found = Survey(erasure, damaged=[path for path in is_sound if not is_sound[path]])
        look = partial(_look, erasure, set(history.active_inputs()))
        for learned, traces in workers.map_all("Searching the archive", look, paths):
            erasure |= learned
            for name, count in vars(traces).items():
                total = getattr(found.traces, name)
                setattr(found.traces, name, total | count if isinstance(count, set) else total + count)
        newcomers = {id_ for name, id_ in found.traces.namesakes if name in asked.names}
        if len(ids := sorted(erasure.user_ids.keys() - before.user_ids.keys() | newcomers)) > 1 or newcomers:
            choices = " or ".join(f"--user id:{id_}" for id_ in ids)
            raise UsageError(f"More than one account has had that name. Give {choices}.")
        if erasure == found.erasure:
            break
    if not (found.traces.records or is_repeated):
        what = "user" if user else "post" if post else "topic"
        hint = " A post's id is its post_id in the table posts, not its number in the topic." * bool(post)
        raise UsageError(f"The store holds nothing of that {what}, so nothing was erased.{hint}")
    return found


def commit(store: Store, run_id: str, found: Survey) -> None:
    """Needs the lock. The journal comes last: from then on, any run finishes the job."""
    touched, journal = found.traces.topic_ids, Journal(store)
    with _private_server_stopped(store):
        for path in filter(Path.exists, (store.waiting_corrections, store.review_labels)):
            with editing_drafts(path) as drafts:
                for topic_id in drafts.keys() & touched:
                    del drafts[topic_id]
        for folder in (store.prefect_home, store.downloads, store.reports, store.scratch):
            if folder.exists() and not folder.is_symlink():
                shutil.rmtree(folder)
    for path in (*store.root.glob(f"{store.stray_wal.name}*"), *store.raw.glob(".*.draft")):
        path.unlink()
    if store.readings.exists():
        forget_answers(store, set(filter(None, touched)))
        (log := reading_log(store)).rewrite(log.entries)  # Without a last line that a crash cut short.
    write_format(store)
    entries = [_without_quotes(entry, touched, found.erasure.topic_ids) for entry in journal.entries]
    journal.rewrite([*entries, Erased(run_id, found.erasure)])


def _asked_for(before: Erasure, history: History, user: str | None, post: int | None, topic: int | None) -> Erasure:
    asked = Erasure(host=urlsplit(history.forum.url).hostname if history.forum else None)
    person = max([0, *before.names.values(), *before.user_ids.values()]) + 1
    if user and user.startswith("id:") and (user_id := as_id(user.removeprefix("id:"))):
        asked.user_ids[user_id] = person
    elif user:
        asked.names[name_hash(before.salt, user.strip().removeprefix("@"))] = person
    asked.post_ids.update(filter(None, [post]))
    asked.topic_ids.update(filter(None, [topic]))
    return asked


def _look(erasure: Erasure, active: Set[str], path: Path) -> tuple[Erasure, Traces]:
    """Blocked input may be another forum's, whose ids mean other people: nothing is learned from it."""
    eraser, learned = Eraser(erasure), Erasure()
    for stored in read_segment(path):
        eraser.learned = learned if stored.input_id in active else Erasure()
        for record in filter(None, admit([stored.raw])):
            eraser.remainder(record, read(record, None))
    return learned, eraser.traces


def _without_quotes(entry: Entry, touched: Set[int | None], gone: Set[int]) -> Entry:
    """What people wrote about a thread may quote it, and so may the message of a run that failed."""
    match entry:
        case Corrected():
            kept = [each for each in entry.corrections if each.topic_id not in gone]
            blanked = [replace(c, why=ERASED, excerpt=None) if c.topic_id in touched else c for c in kept]
            return replace(entry, corrections=blanked)
        case Evaluated():
            labels = [
                {key: value for key, value in label.items() if key != "quotes" or label["topic_id"] not in touched}
                for label in entry.labels
            ]
            return replace(entry, labels=labels)
        case Finished(message=str()):
            return replace(entry, message=ERASED)
    return entry


@contextmanager
def _private_server_stopped(store: Store) -> Iterator[None]:
    """Its history holds titles, samples of rows and corrections."""
    store.prefect_home.mkdir(exist_ok=True)
    descriptor = os.open(store.prefect_home, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    except BlockingIOError:
        raise TriageError(
            f"Nothing was erased: `serve` or `ui` is using {store.prefect_home}, which has to go. Stop it first."
        ) from None
    finally:
        os.close(descriptor)
