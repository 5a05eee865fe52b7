"""Tells deletions from a block or a lost permission, which look the same topic by topic."""

from cuda_triage.flows.extract.forum.discovery import Discovery
from cuda_triage.flows.extract.forum.fetching import Harvest
from cuda_triage.flows.extract.forum.plan import Plan


def doubt_about(harvest: Harvest, plan: Plan, found: Discovery) -> str | None:
    """Why the vanished topics should not be marked as gone, if there is a reason."""
    vanished = len(harvest.vanished)
    if not vanished:
        return None
    # A run may check only some of the absent topics. Judging those alone would let a block through in slices.
    checked = vanished + len(plan.absent & harvest.fetched.keys())
    expected = len(plan.absent) * vanished / checked
    if found.listed and expected <= plan.plausible_losses:
        return None
    return (
        f"About {expected:,.0f} of {plan.alive:,} stored topics have vanished at once, which looks like a block or "
        "a lost permission, so none is marked as gone. If they were deleted, run again with --accept-deletions."
    )
