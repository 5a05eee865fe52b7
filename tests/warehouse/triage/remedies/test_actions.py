"""Which concrete actions a thread names, and how each turned out."""

import pytest

from tests.support.conversations import OUT_OF_MEMORY, asker, labels, say

WORKED = asker("That fixed it, thanks!")


def actions(*replies, question=OUT_OF_MEMORY, **about):
    return {
        (row.post_number, row.action, row.status) for row in labels(*replies, question=question, **about).actions
    }


@pytest.mark.parametrize(
    "advice",
    [
        "Try this:<pre>export NCCL_P2P_DISABLE=1</pre>",
        "Run it as <code>NCCL_P2P_DISABLE=1 python train.py</code>.",
        """Put this first:<pre>os.environ["NCCL_P2P_DISABLE"] = "1"</pre>""",
        "Try setting NCCL_P2P_DISABLE to 1.",
        "Set NCCL_P2P_DISABLE=“1” before you start.",
    ],
)
def test_spellings_of_one_action_are_one(advice):
    assert actions(say("ben", advice), WORKED) == {(2, "NCCL_P2P_DISABLE=1", "worked")}


@pytest.mark.parametrize(
    ("answer", "status"), [("Thanks.", "suggested"), ("That worked!", "worked"), ("It didn't help.", "failed")]
)
def test_the_askers_answer_sets_the_status(answer, status):
    advice = say("ben", "Try calling <code>torch.cuda.empty_cache()</code> after each step.")
    assert actions(advice, asker(answer)) == {(2, "torch.cuda.empty_cache()", status)}


def test_only_the_action_that_the_asker_names_has_worked():
    advice = say("ben", "Try num_workers=0. Or set NCCL_P2P_DISABLE=1.")
    found = actions(advice, asker("Setting num_workers=0 fixed it, thanks!"))
    assert {action for _, action, status in found if status == "worked"} == {"num_workers=0"}
    assert (2, "NCCL_P2P_DISABLE=1", "suggested") in found


def test_a_question_names_only_what_failed():
    question = f"I set batch_size=8. I already tried torch.cuda.empty_cache(), but it did not help.{OUT_OF_MEMORY}"
    assert actions(question=question) == {(1, "torch.cuda.empty_cache()", "failed")}


@pytest.mark.parametrize(
    "words",
    [
        "Rerun it with CUDA_LAUNCH_BLOCKING=1.",
        "Don't call empty_cache() there.",
        "Remove HSA_OVERRIDE_GFX_VERSION=10.3.0 from your shell.",
        "<pre>Try setting PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True to avoid fragmentation.</pre>",
        "<blockquote>export NCCL_P2P_DISABLE=1</blockquote>",
    ],
)
def test_these_propose_no_action(words):
    assert actions(say("ben", words), accepted=2) == set()


def test_a_command_that_goes_on_after_a_backslash_is_whole():
    advice = say("ben", "Run:<pre>sudo pip3 install -U torch \\\n  --no-deps  # then restart</pre>")
    assert actions(advice, accepted=2) == {(2, "pip install --upgrade torch --no-deps", "worked")}
