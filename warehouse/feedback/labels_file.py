"""A file of labels, against which the warehouse is scored."""

import re
from pathlib import Path
from typing import Annotated

import msgspec

from cuda_triage.schemas.faults import UsageError, require_known
from cuda_triage.schemas.tables.errors import FAMILIES
from cuda_triage.schemas.tables.outcomes import FIXES, OUTCOMES
from cuda_triage.warehouse.feedback.sheets import Line, converted, read_lines, term, terms, whole_number

_ROLES = ("works", "fails", "me_too", "suggests", "asks", "thanks", "other")
# The keys of a review's own lines, and remarks.
_NO_LABELS = ("title", "url", "posts", "is_complete", "set", "source", "doubtful", "note", "notes", "why")


class Label(msgspec.Struct, kw_only=True, omit_defaults=True):
    """None is not labelled; an empty list says that there are none."""

    topic_id: Annotated[int, msgspec.Meta(ge=-(10**18), le=10**18)]
    outcome: str | None = None
    solution_posts: list[int] | None = None
    accepted_post: int | None = None
    roles: dict[int, str] | None = None
    quotes: list[str] | None = None
    families: list[str] | None = None
    fixes: list[str] | None = None
    failed_fixes: list[str] | None = None
    reply_fixes: list[str] | None = None
    ambiguous: bool = False


def read_labels(path: Path) -> tuple[list[Label], list[str]]:
    """The lines that hold a label, and warnings."""
    labels, unread, blank = dict[int, Label](), set[str](), 0
    for where, line in read_lines(path, Label.__struct_fields__):
        label = as_label(where, line)
        unread |= line.keys() - {*Label.__struct_fields__, *_NO_LABELS}
        if label == Label(topic_id=label.topic_id):
            blank += 1
        elif labels.setdefault(label.topic_id, label) != label:
            raise UsageError(f"{where}: topic {label.topic_id} is labelled twice, and differently.")
    warnings = [f"These fields are not read: {', '.join(sorted(unread))}."] * bool(unread)
    if not labels:
        fields = ", ".join(Label.__struct_fields__[1:-1])
        raise UsageError(" ".join([f"{path} holds no labels. Give each line any of: {fields}.", *warnings]))
    return list(labels.values()), warnings + [f"Lines with no label yet: {blank:,}."] * bool(blank)


def as_label(where: str, line: Line) -> Label:
    readers = dict.fromkeys(["families", "fixes", "failed_fixes", "reply_fixes"], terms)
    readers |= {"topic_id": whole_number, "accepted_post": whole_number, "outcome": term}
    read = line | {name: reader(line[name]) for name, reader in readers.items() if name in line}
    if isinstance(posts := line.get("solution_posts"), str | int):
        read["solution_posts"] = list(map(whole_number, terms(re.findall(r"[\w.]+", str(posts)))))
    if isinstance(quote := line.get("quotes"), str):
        read["quotes"] = [quote]
    if isinstance(roles := line.get("roles"), dict):
        read["roles"] = {number: term(role) for number, role in roles.items()}
    label = converted(where, read, Label)
    require_known(where, "outcome", [label.outcome or "unknown"], OUTCOMES)
    require_known(where, "family", label.families or (), FAMILIES)
    require_known(where, "role", (label.roles or {}).values(), _ROLES)
    require_known(
        where, "fix", [*(label.fixes or ()), *(label.failed_fixes or ()), *(label.reply_fixes or ())], FIXES
    )
    return label
