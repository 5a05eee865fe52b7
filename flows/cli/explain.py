"""`cuda-triage explain`."""

import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from cuda_triage.flows.cli.options import AsJson, Stores
from cuda_triage.flows.cli.terminal import SAMPLE_NOTICE, print_json, say
from cuda_triage.warehouse.answers.wording import OUTCOME_MEANINGS, clip, counted
from cuda_triage.warehouse.store import stores_at

Record = dict[str, Any]
Line = tuple[str, str]
"""Text and its style."""

_SHOWN_LINES = 12
_SHOWN_WIDTH = 600
_FLAGS = {
    "is_gpu_related": "about GPUs",
    "has_error_trace": "holds an error message",
    "has_screenshot_only_error": "its error seems to be only in a picture",
}
_ROLES = {"solution_post_number": "solution", "success_post_number": "reports success", "best_post_number": "best"}
_SET_UP = (
    "torch_version", "cuda_version", "cudnn_version", "driver_version", "python_version", "gpu_model", "os",
    "rocm_version", "gfx_target")  # fmt: skip
_STATUS_STYLES = {"worked": "green", "failed": "red"}


def explain(
    id_or_address: Annotated[str, typer.Argument(metavar="TOPIC", help="Its id, or its address.")],
    data: Stores = None,
    is_full: Annotated[bool, typer.Option("--full", help="Show long posts whole.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a thread with each of its labels, the rule that gave it and the evidence."""
    from cuda_triage.warehouse.answers.explain import explain_topic

    topic = explain_topic([store.warehouse for store in stores_at(data)], id_or_address)
    if as_json:
        print_json(topic)
    else:
        for text, style in _lines(topic, is_full):
            say(text, style)
    if topic["is_sample"]:
        print(SAMPLE_NOTICE, file=sys.stderr)


def _lines(topic: Record, is_full: bool) -> Iterator[Line]:
    forum = f" on {topic['forum']}" * (topic["topic_id"] != topic["forum_topic_id"])
    yield f"Topic {topic['forum_topic_id']}{forum}: {clip(topic['title'], 300) or '(title unknown)'}", "bold"
    if topic["url"]:
        yield clip(topic["url"], 2000), "cyan"
    if not topic["is_complete"]:
        yield f"Incomplete: {topic['posts_held']} of {topic['posts_expected'] or 'its'} posts are stored.", "yellow"
    if topic["gone_on"]:
        yield f"Gone from the forum since {topic['gone_on']}.", "yellow"
    yield "", ""
    yield from _summary(topic)
    for post in topic["posts"]:
        yield "", ""
        yield _heading(post, topic["outcome"]), "bold"
        yield from _quoted(post, is_full)
        yield from _labels(post)


def _summary(topic: Record) -> Iterator[Line]:
    outcome = topic["outcome"]
    meaning = f"{outcome['outcome']} ({OUTCOME_MEANINGS[outcome['outcome']]})"
    yield from _label("outcome", meaning, outcome, "green" if outcome["is_solved"] else "")
    model = outcome["read_by"] and f"the language model {clip(outcome['read_by'], 200)}"
    if outcome["solved_probability"] is not None and outcome["outcome"] != "accepted" and not model:
        yield f"    {'solved':<9} with a probability of {outcome['solved_probability']:.2f}", ""
    yield f"  {'read by':<11} {model or 'the built-in reader'}", ""
    if outcome["solution_summary"]:
        yield f"    {'it says':<9} {clip(outcome['solution_summary'], 2000)}", ""
    stored = {post["post_number"] for post in topic["posts"]}
    for name, column in (("solution", "solution_post_number"), ("best post", "best_post_number")):
        number = outcome[column]
        where = "none" if number is None else f"post {number}" + ", which is not stored" * (number not in stored)
        yield f"  {name:<11} {where}", ""
        if name == "solution" and outcome["solution_excerpt"]:
            excerpt = clip(outcome["solution_excerpt"], 2000)
            yield f"    {'excerpt':<9} {excerpt} (post {outcome['excerpt_post_number']})", ""
    if facts := [fact for column, fact in _FLAGS.items() if outcome[column]]:
        yield f"  {'question':<11} {'; '.join(facts)}", ""
    if outcome["me_too_count"]:
        yield f"  {'me too':<11} {counted(outcome['me_too_count'], 'other')} with the same problem", ""


def _heading(post: Record, outcome: Record) -> str:
    number = post["post_number"]
    standing = " (asker)" if post["is_by_asker"] else " (staff)" if post["is_staff"] else ""
    parts = [f"Post {number} by {clip(post['username'], 80) or 'a deleted user'}{standing}", post["written_at"]]
    if post["reply_to_post_number"]:
        parts.append(f"in reply to post {post['reply_to_post_number']}")
    parts += [counted(post[f"{noun}_count"], noun) for noun in ("like", "image") if post[f"{noun}_count"]]
    if post["is_hidden"] or post["is_withdrawn"]:
        parts.append("hidden, so not read" if post["is_hidden"] else "withdrawn, so not read")
    elif number > 1 and not post["is_reply"]:
        parts.append("a notice, not a reply")
    return ", ".join(parts) + "".join(f"  [{role}]" for column, role in _ROLES.items() if outcome[column] == number)


def _quoted(post: Record, is_full: bool) -> Iterator[Line]:
    """Each line has a bar before it, so that a post cannot pass its own text off as a label."""
    lines = [line for line in (post["text"] or "").splitlines() if is_full or line.strip()]
    for line in lines if is_full else lines[:_SHOWN_LINES]:
        yield f"  | {line if is_full or len(line) <= _SHOWN_WIDTH else line[:_SHOWN_WIDTH] + '…'}", "dim"
    if not is_full and len(lines) > _SHOWN_LINES:
        yield f"  ({counted(len(lines) - _SHOWN_LINES, 'more line')}; --full shows all)", "dim"


def _labels(post: Record) -> Iterator[Line]:
    for error in post["errors"]:
        facts = [error["family"]]
        facts += [f"cause {error['cause']}"] * bool(error["cause"])
        facts += ["the topic's main error"] * error["is_main"]
        facts += ["in the author's words"] * error["is_paraphrase"]
        facts += [f"{error['occurrences']:,} times"] * (error["occurrences"] > 1)
        yield from _label("error", ", ".join(facts), error, "red")
    for set_up in post["environments"]:
        stated = (f"{column.partition('_')[0]} {set_up[column]}" for column in _SET_UP if set_up[column])
        yield from _label("set-up", ", ".join(stated), set_up)
    for fix in post["fixes"]:
        yield from _label("fix", f"{fix['fix']}, {fix['status']}", fix, _STATUS_STYLES.get(fix["status"], ""))
    for action in post["actions"]:
        tried = f"{action['action']}, {action['status']}"
        yield from _label("action", tried, action, _STATUS_STYLES.get(action["status"], ""))
    for step in post["diagnostics"]:
        yield from _label("diagnostic", f"{step['diagnostic']}, {step['status']}", step)


def _label(kind: str, value: str, row: Record, style: str = "") -> Iterator[Line]:
    yield f"  {kind:<11} {clip(value, 400)}", style
    for name, column in (("signature", "signature"), ("rule", "rule_id"), ("evidence", "evidence")):
        if column in row:
            yield f"    {name:<9} {clip(row[column], 2000)}", ""
