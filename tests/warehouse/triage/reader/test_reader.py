"""What holds of the reader whatever it has learned."""

import random
from itertools import islice

import numpy as np
import pytest

from benchmarks.scoring import read_threads
from cuda_triage.schemas.tables.outcomes import MAX_EXCERPT
from cuda_triage.warehouse.triage.labels import label_threads
from cuda_triage.warehouse.triage.reader.model import WEIGHTS
from tests.support.conversations import OUT_OF_MEMORY, asker, built_in_rules, outcome, say
from tests.support.error_threads import label_thread

COMMAND = "pip install --force-reinstall torch==2.5.1 \\\n  --index-url https://download.pytorch.org/whl/cu124"


@pytest.fixture(scope="module")
def real(shared):
    threads = list(islice(read_threads(shared / "data" / "threads"), 0, 3000, 6))
    return threads, label_threads(threads, built_in_rules())


def test_the_weights_are_small_and_hold_only_numbers_and_feature_names():
    assert WEIGHTS.stat().st_size < 10_000_000
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        assert {key.rpartition(".")[2] for key in stored if stored[key].dtype.kind not in "iuf"} == {"names"}


def test_labels_do_not_depend_on_the_order_or_the_batch(real):
    pairs = random.Random(1).sample(list(zip(*real, strict=True)), 300)
    assert label_threads([thread for thread, _ in pairs], built_in_rules()) == [labels for _, labels in pairs]
    assert all(label_thread(thread, built_in_rules()) == labels for thread, labels in pairs[:50])


def test_an_excerpt_is_short_and_in_its_authors_own_words(real):
    excerpts = [
        (thread, labels.outcome) for thread, labels in zip(*real, strict=True) if labels.outcome.solution_excerpt
    ]
    assert len(excerpts) > 50
    for thread, row in excerpts:
        [text] = [post.body.text for post in thread.posts if post.number == row.excerpt_post_number]
        assert row.is_solved
        assert len(row.solution_excerpt) <= MAX_EXCERPT
        assert row.solution_excerpt in text


@pytest.mark.parametrize("length", range(0, 12, 2))
def test_an_excerpt_never_cuts_a_command(length):
    advice = "Your wheel is too old for this card, as I see. " * length + f"Run this:<pre>{COMMAND}</pre>"
    excerpt = outcome(say("ben", advice), accepted=2).solution_excerpt
    assert COMMAND in excerpt or not ("pip" in excerpt or "index-url" in excerpt)
    assert length or COMMAND in excerpt


def test_an_excerpt_is_one_passage_and_marks_its_code():
    row = outcome(say("ben", f"<p>Reinstall the wheel with this:</p><pre>{COMMAND}</pre><p>Cheers</p>"), accepted=2)
    assert row.solution_excerpt.startswith("Reinstall the wheel with this:\n")
    assert row.excerpt_code == COMMAND


def test_an_excerpt_goes_on_to_what_its_colon_announces():
    advice = "<p>You need to set this variable:</p><blockquote>NCCL_P2P_DISABLE=1</blockquote>"
    assert outcome(say("ben", advice), accepted=2).solution_excerpt.endswith("NCCL_P2P_DISABLE=1")


def test_an_excerpt_never_runs_across_words_that_were_struck_out():
    advice = "<p>Update the driver.</p><p><s>Format the disk.</s></p><p>Then reinstall the wheel.</p>"
    assert "Format" not in outcome(say("ben", advice), accepted=2).solution_excerpt


@pytest.mark.parametrize("words", ["Thanks, this fixed the issue.", "Thank you Ben, it works!", "@ben Solved"])
def test_words_that_name_no_fix_are_no_excerpt(words):
    assert outcome(asker(words), accepted=2).solution_excerpt is None


def test_the_probability_follows_the_words():
    def probability(words):
        return outcome(say("ben", "Try a smaller batch."), asker(words), question=OUT_OF_MEMORY).solved_probability

    assert probability("Still the same error.") < 0.1 < 0.9 < probability("That fixed it, thanks!")


def test_the_words_are_read_with_the_accepted_answer_hidden():
    row = outcome(say("ben", "Which version?"), say("cy", "Try a smaller batch."), accepted=2)
    assert (row.best_post_number, row.solved_probability) == (2, 1)
    assert (row.words_best_post_number, row.words_say_solved) == (3, False)
