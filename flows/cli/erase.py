"""`cuda-triage erase`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cuda_triage.flows.cli.options import DEFAULT_DATA, AsJson, Data, WorkerCount
from cuda_triage.flows.cli.terminal import print_json, say
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.raw.format import require_store
from cuda_triage.warehouse.raw.lock import exclusive_run
from cuda_triage.warehouse.store import Store

if TYPE_CHECKING:
    from cuda_triage.warehouse.feedback.erasure import Survey

_COUNTS = {
    "posts": "Posts",
    "quoting_posts": "Other posts that lose a quotation, a mention or a link's title",
    "topics": "Topics whose readings, drafts and quoted words in corrections and labels go too",
    "records": "Records of the archive",
    "quarantined_records": "Of those, quarantined records, which go whole",
}
_NOT_REACHED = (
    "backups and copies of the data folder, and the files that you loaded",
    "exports, handbooks, and reports, reviews or requests that were written elsewhere",
    "the history on your own Prefect server, and what went to a webhook or a language model",
    "your own rule files, and the names of your files",
    "a name typed as a plain word or in another site's address, and words that others retyped",
)


def erase(
    user: Annotated[str | None, typer.Option(metavar="NAME", help="A username, or id:N for a user_id.")] = None,
    post: Annotated[int | None, typer.Option(metavar="ID", min=1, max=2**63 - 1, help="A post_id.")] = None,
    topic: Annotated[int | None, typer.Option(metavar="ID", min=1, max=2**63 - 1, help="A topic_id.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first on a terminal.")] = False,
    data: Data = DEFAULT_DATA,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Erase a person, a post or a topic from the data folder, and keep it out of later loads."""
    from cuda_triage.flows.runtime.processes import local_workers
    from cuda_triage.flows.runtime.progress import progress_on_standard_error
    from cuda_triage.warehouse.feedback.erasure import commit, survey

    if sum(map(bool, (user, post, topic))) != 1:
        raise UsageError("Give one of --user NAME, --post ID and --topic ID.")
    store = Store(data.absolute())
    require_store(store)
    with exclusive_run(store) as run_id:
        # Nothing here may import Prefect, which would then not see the private server.
        with progress_on_standard_error() as show, local_workers(workers, show) as pool:
            found = survey(store, pool, user, post, topic)
        if dry_run:
            return _print_receipt("Would erase", store, found, None, as_json)
        if sys.stdin.isatty() and not yes:
            typer.echo("\n".join(_count_lines(_counts(found))), err=True)
            typer.confirm("Erase this? It cannot be undone.", abort=True, err=True)
        commit(store, run_id, found)
    try:
        from cuda_triage.flows.cli.launch import launch

        # The flow is told nothing, since Prefect keeps its parameters.
        summary = launch("erase", [], store, workers=workers)
    except BaseException:
        print("The erasure is not finished. `cuda-triage rebuild`, or any other run, finishes it.", file=sys.stderr)
        raise
    return _print_receipt(f"Erased (run {summary.run_id})", store, found, summary.run_id, as_json)


def _counts(found: "Survey") -> dict[str, int]:
    traces = found.traces
    sizes = map(len, (traces.post_ids, traces.quoting_post_ids, traces.topic_ids))
    return dict(zip(_COUNTS, (*sizes, traces.records, traces.rejected_records), strict=True))


def _count_lines(counts: dict[str, int]) -> list[str]:
    also = "With them goes all that is in downloads/, reports/ and .prefect/, and every earlier generation."
    return [*(f"{count:>9,}  {_COUNTS[name]}" for name, count in counts.items()), also]


def _print_receipt(headline: str, store: Store, found: "Survey", run_id: str | None, as_json: bool) -> None:
    foreign = [path for path in store.root.glob("[!.]*") if path.name not in store.own_names]
    foreign += filter(Path.is_symlink, (store.downloads, store.reports, store.prefect_home))
    not_reached = [
        *_NOT_REACHED,
        *(f"{path}, which is not the store's own" for path in sorted(foreign)),
        *(f"{path}, which is damaged and in no build: delete it" for path in found.damaged),
    ]
    counts, topic_ids = _counts(found), sorted(filter(None, found.traces.topic_ids))
    if as_json:
        print_json({"run_id": run_id, **counts, "topic_ids": topic_ids, "not_reached": not_reached})
        return
    for line in (f"{headline}:", *_count_lines(counts), "Not reached:", *(f"- {s}" for s in not_reached)):
        say(line)
