"""Measure the labels on the held-out cases in ../shared, and record the figures.

    make accuracy

Writes warehouse/answers/accuracy.json, which the report shows, and the figures in docs/accuracy.md and README.md.
It prints totals only: whoever sees a held-out case can no longer be measured on it.
"""

import argparse
import json
import random
import statistics
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from benchmarks.holdout import held_out_ids
from benchmarks.scoring import SHARED, Case, Formula, read_threads, scored
from cuda_triage.schemas.tables.outcomes import SOLVED_OUTCOMES
from cuda_triage.warehouse.answers.accuracy import SCORE_FILE, Accuracy, Figure, Measure
from cuda_triage.warehouse.triage.labels import label_threads
from cuda_triage.warehouse.triage.rulebook import Rulebook, load_rulebook

ROOT = Path(__file__).resolve().parents[1]
RESAMPLES = 2000
START, END = "<!-- accuracy:start -->", "<!-- accuracy:end -->"

_SCORERS = {"threads": "score_threads.py", "labelled": "score.py"}
# Every other set is model-labelled, in one pass.
_LABELLED_BY = {"hidden-ticks": "the users of the Urho3D forum"}
_EXPECTED = "expected / labelled solved threads"


def figure(formula: Formula, cases: Sequence[Case]) -> Figure:
    """The measure with its 95% percentile bootstrap interval, the same on every run."""
    draw = random.Random(0)
    cuts = statistics.quantiles((formula(draw.choices(cases, k=len(cases))) for _ in range(RESAMPLES)), n=40)
    return Figure(round(formula(cases), 3), round(cuts[0], 3), round(cuts[-1], 3), len(cases))


def measures(corpus: Path, scorer: Path, rules: Rulebook) -> Iterator[Measure]:
    labels = [json.loads(line) for line in (corpus / "labels.jsonl").read_bytes().splitlines()]
    held_out = held_out_ids(labels)
    wanted = {
        case["topic_id"]: case for case in labels if case["topic_id"] in held_out and not case.get("ambiguous")
    }
    found = label_threads([thread for thread in read_threads(corpus) if thread.topic_id in wanted], rules)
    results = scored(found, list(wanted.values()), scorer)
    if odds := [
        (row.topic_id, {wanted[row.topic_id]["outcome"] in SOLVED_OUTCOMES}, {row.solved_probability or 0})
        for row in (each.outcome for each in found)
        if "roles" in wanted[row.topic_id]
    ]:
        results.append((_EXPECTED, _ratio_of_sums, odds))
    for name, formula, cases in results:
        sets = sorted({wanted[case[0]]["set"] for case in cases})
        labelled_by = " and ".join(sorted({_LABELLED_BY.get(set_, "a model") for set_ in sets}))
        yield Measure(name.replace("hidden tick", "accepted answer"), sets, labelled_by, figure(formula, cases))


def _ratio_of_sums(cases: Sequence[Case]) -> float:
    return float(sum(sum(found) for _, _, found in cases) / max(sum(sum(wanted) for _, wanted, _ in cases), 1))


def markdown_table(accuracy: Accuracy) -> str:
    rows = [
        f"| {m.name} | {m.held_out.value:.2f} ({m.held_out.low:.2f}–{m.held_out.high:.2f}) | {m.held_out.cases} "
        f"| `{'`, `'.join(m.sets)}` |"
        for m in accuracy.measures
    ]
    note = (
        f"Rules version `{accuracy.rules_version}`. Intervals are from {RESAMPLES:,} bootstrap resamples of the "
        "cases; where no case is wrong they have no width, and understate the doubt."
    )
    return "\n".join(["| Measure | Held out (95% interval) | Cases | Sets |", "|---|--:|--:|---|", *rows, "", note])


def headline(accuracy: Accuracy) -> str:
    value = {measure.name: f"{measure.held_out.value:.2f}" for measure in accuracy.measures}
    return (
        f"On held-out, model-labelled GPU threads, the error's family has an F1 of "
        f'{value["family F1, whole GPU threads"]}. "Solved in words" has\na precision of '
        f"{value['solved precision, GPU']} and a recall of {value['solved recall, GPU']}, and the fix that worked "
        f"an F1 of {value['fix that worked, F1']}: see [accuracy](docs/accuracy.md)."
    )


def write_between_marks(page: Path, text: str) -> None:
    before, start, rest = page.read_text("utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not (start and end):
        sys.exit(f"{page} needs {START} and {END} where the figures go.")
    page.write_text(f"{before}{START}\n{text}\n{END}{after}", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=SHARED)
    shared = parser.parse_args().shared
    if not (shared / "data" / "threads").is_dir():
        parser.error(f"No labelled sets in {shared}. Name the folder that holds data/ and tools/ with --shared.")
    rules = load_rulebook()
    found = [measures(shared / "data" / name, shared / "tools" / tool, rules) for name, tool in _SCORERS.items()]
    accuracy = Accuracy(rules.version, [measure for corpus in found for measure in corpus])
    SCORE_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(accuracy)) + b"\n")
    write_between_marks(ROOT / "docs" / "accuracy.md", markdown_table(accuracy))
    write_between_marks(ROOT / "README.md", headline(accuracy))
    print(markdown_table(accuracy))


if __name__ == "__main__":
    main()
