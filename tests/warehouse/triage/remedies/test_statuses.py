"""Which fixes and diagnostics a thread names, and how each turned out."""

import pytest

from cuda_triage.schemas.tables.outcomes import FIXES
from tests.support.conversations import ASSERT, OUT_OF_MEMORY, asker, built_in_rules, fixes, labels, say

SMALLER = say("ben", "Try a smaller batch.")
TWO_IDEAS = say("ben", "Try a smaller batch. Or call empty_cache().")


def diagnostics(*replies, question=ASSERT):
    return {(r.post_number, r.diagnostic, r.status) for r in labels(*replies, question=question).diagnostics}


def test_every_kind_of_fix_has_a_title():
    rules = built_in_rules().outcomes
    assert {row.remedy for row in rules.remedies.rows() if row.kind == "fix"} == set(FIXES)


@pytest.mark.parametrize(
    ("answer", "status"), [("Thanks.", "suggested"), ("That worked!", "worked"), ("It didn't help.", "failed")]
)
def test_the_askers_answer_sets_the_status(answer, status):
    assert fixes(SMALLER, asker(answer)) == {(2, "reduce_memory_use", status)}


def test_an_accepted_fix_worked_and_the_others_were_only_suggested():
    assert fixes(say("cy", "Restart the kernel."), SMALLER, accepted=3) == {
        (2, "restart", "suggested"),
        (3, "reduce_memory_use", "worked"),
    }


def test_of_several_ideas_only_the_one_reported_worked():
    assert fixes(TWO_IDEAS, asker("Thanks, a smaller batch did the trick.")) == {
        (2, "reduce_memory_use", "worked"),
        (2, "release_memory", "suggested"),
    }


def test_of_several_ideas_only_the_one_named_failed():
    found = fixes(TWO_IDEAS, asker("empty_cache() didn't help."))
    assert {fix for _, fix, status in found if status == "failed"} == {"release_memory"}
    assert (2, "reduce_memory_use", "suggested") in found


def test_one_post_can_hold_a_failure_and_a_success():
    assert fixes(asker("A reboot didn't help. I solved it by updating the driver.")) == {
        (2, "restart", "failed"),
        (2, "change_driver_or_toolkit", "worked"),
    }


def test_the_question_names_only_fixes_that_failed():
    question = f"I installed CUDA 11.8. I tried a smaller batch.<pre>with torch.no_grad():</pre>{OUT_OF_MEMORY}"
    assert fixes(question=question) == {(1, "reduce_memory_use", "failed")}


@pytest.mark.parametrize(
    "words",
    [
        "You don't need to install the CUDA toolkit.",
        "If reserved memory is large try setting max_split_size_mb to avoid fragmentation.",
        "<blockquote>Reduce the batch size.</blockquote>",
        "Rerun it with CUDA_LAUNCH_BLOCKING=1.",
    ],
)
def test_these_propose_no_fix(words):
    assert fixes(say("ben", words)) == set()


def test_the_error_alone_names_no_fix():
    mismatch = "<pre>RuntimeError: Expected all tensors to be on the same device, but found cuda:0 and cpu!</pre>"
    found = fixes(say("ben", "Try a different USB cable"), asker("That worked!"), question=mismatch)
    assert "move_to_device" not in {fix for _, fix, _ in found}


def test_loose_advice_may_be_put_as_a_question():
    assert fixes(say("ben", "Could you try shorter ones?")) == {(2, "reduce_memory_use", "suggested")}
    assert fixes(say("ben", "Are they shorter now?")) == set()


def test_short_code_is_advice_and_a_whole_script_is_not():
    assert fixes(say("ben", "<pre>with torch.no_grad():</pre>")) == {(2, "reduce_memory_use", "suggested")}
    assert fixes(say("ben", "<pre>" + "step()\n" * 200 + "with torch.no_grad():</pre>")) == set()


def test_an_unnamed_change_that_worked_is_another_code_fix():
    assert fixes(asker("I solved it by rewriting the inner loop.")) == {(2, "other_code_fix", "worked")}


def test_threads_that_are_not_about_gpus_have_no_fixes():
    assert fixes(say("ben", "Restart the kernel."), question="My plot is empty.") == set()


def test_diagnostics_are_suggested_or_tried():
    found = diagnostics(
        say("ben", "Running with CUDA_LAUNCH_BLOCKING=1 shows the line."),
        asker("I ran it on the CPU. How do I use compute-sanitizer?"),
    )
    assert found == {(2, "launch_blocking", "suggested"), (3, "run_on_cpu", "tried")}


def test_an_error_messages_own_advice_is_nobodys_diagnostic():
    assert diagnostics(question=f"{ASSERT}For debugging consider passing CUDA_LAUNCH_BLOCKING=1.") == set()
