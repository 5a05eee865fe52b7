"""Scores each thread with a reader that was trained without it, and that read no reply of its source."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import msgspec

from benchmarks.scoring import scored
from cuda_triage.warehouse.triage.labels import Labels, label_threads
from cuda_triage.warehouse.triage.outcomes.rules import OutcomeRules
from cuda_triage.warehouse.triage.reader.model import LineModels, Reader, ReplyModels
from cuda_triage.warehouse.triage.rule_files import RuleFiles
from cuda_triage.warehouse.triage.rulebook import load_rulebook
from training.corpus import FOLDS, Case, source_fold, thread_fold


def left_out_table(
    cases: Sequence[Case], of_replies: Sequence[ReplyModels], of_lines: Sequence[LineModels], tools: Path
) -> str:
    found: list[Labels] = []
    for source, part in product(range(len(FOLDS)), repeat=2):
        outcomes = OutcomeRules(RuleFiles(), Reader(of_replies[source], of_lines[part]))
        threads = [case.thread for case in cases if (source_fold(case), thread_fold(case)) == (source, part)]
        found += label_threads(threads, replace(load_rulebook(), outcomes=outcomes))
    labels = [
        {key: value for key, value in msgspec.to_builtins(case.label).items() if value is not None}
        for case in cases
    ]
    whole = [label for label in labels if label["set"] in ("general", "gpu", "accepted")]
    clear = [label for label in labels if label["set"] not in ("general", "gpu") and not label["ambiguous"]]
    measures = [m for m in scored(found, whole, tools / "score_threads.py") if "family" not in m[0]]
    measures += [
        (f"{m[0]}, short threads", *m[1:]) for m in scored(found, clear, tools / "score.py") if "fix" in m[0]
    ]
    rows = [
        f"| {name.replace('hidden tick', 'accepted answer')} | {formula(rows):.3f} | {len(rows):,} |"
        for name, formula, rows in measures
    ]
    return "\n".join(["| Measure | Cross-validated | Cases |", "|---|--:|--:|", *rows])
