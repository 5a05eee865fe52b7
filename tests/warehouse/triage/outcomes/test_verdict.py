"""Who reports success, and of what."""

import pytest

from tests.support.conversations import OUT_OF_MEMORY, asker, labels, outcome, say

ADVICE = say("ben", "You should set the flag before the import.")


@pytest.mark.parametrize(
    "words",
    [
        "That worked, thanks!",
        "thank you very much, it is work!",
        "It’s fine now.",
        "The crash doesn't happen anymore.",
        "Exactly what I was looking for.",
        "You were right, thanks.",
        "At first it didn't work, but after a restart it works now.",
        "That fixed it. Now I have another problem: the export doesn't work.",
    ],
)
def test_asker_confirms_advice(words):
    row = outcome(ADVICE, asker(words))
    assert (row.outcome, row.is_solved) == ("confirmed", True)
    assert (row.solution_post_number, row.success_post_number) == (2, 3)
    assert row.evidence in words


@pytest.mark.parametrize(
    "words",
    [
        "Thanks!",
        "I gave up and will use the CPU. Closing this topic.",
        "Thanks, got it.",
        "Thanks, I'll try that tonight.",
        "That didn't work.",
        "I haven't solved it yet.",
        "I hope that fixed it.",
        "Is the problem solved in the next release?",
        "On the CPU it works fine.",
        "It worked last week.",
        "That fixed the warning. I still get the same error.",
        "I fixed the typo but the crash remains.",
        "<s>That worked!</s>",
        "<pre>it works now</pre>",
        "<blockquote>That fixed it for me.</blockquote>",
        '<aside class="quote" data-post="2"><blockquote>Problem solved.</blockquote></aside>',
        "[quote=“ben”]Problem solved.[/quote] Hm.",
    ],
)
def test_these_are_not_success(words):
    row = outcome(ADVICE, asker(words))
    assert (row.outcome, row.is_solved, row.solution_post_number) == ("answered", False, None)


def test_a_later_relapse_takes_success_back_until_it_is_reported_again():
    posts = [ADVICE, asker("That worked!"), asker("Spoke too soon, the crash is back.")]
    assert outcome(*posts).outcome == "answered"
    again = outcome(*posts, asker("I solved it by pinning the allocator library."))
    assert (again.outcome, again.solution_post_number) == ("self_solved", 5)


def test_a_new_problem_does_not_take_success_back():
    row = outcome(ADVICE, asker("That worked!"), asker("A different problem: the export still fails."))
    assert row.outcome == "confirmed"


def test_own_fix_is_self_solved_though_others_replied():
    row = outcome(ADVICE, asker("Never mind, I figured it out: a stale cache folder shadowed the package."))
    assert (row.outcome, row.solution_post_number) == ("self_solved", 3)


def test_own_words_for_a_helpers_advice_are_a_confirmation():
    row = outcome(
        say("ben", "Try deleting the stale cache folder."), asker("I fixed it by deleting the stale cache folder.")
    )
    assert (row.outcome, row.solution_post_number) == ("confirmed", 2)


def test_a_me_too_gets_no_credit():
    assert outcome(say("ben", "Same here."), asker("It works now.")).outcome == "self_solved"


def test_success_that_says_nothing_of_how_has_no_solution_post():
    row = outcome(asker("Solved."))
    assert (row.outcome, row.solution_post_number, row.success_post_number) == ("self_solved", None, 2)


@pytest.mark.parametrize(
    "words",
    [
        "I removed the augmentation.",
        "A smaller batch dies too.",
        "I rebuilt it, and the result is identical.",
        "The samples run correctly.",
        f"With a smaller batch, then.{OUT_OF_MEMORY}",
    ],
)
def test_news_of_a_fault_that_goes_on_is_not_success(words):
    assert outcome(asker(words), question=OUT_OF_MEMORY).outcome == "unanswered"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Ah, of course, and memory is flat that way. Thanks!", "confirmed"),
        ("That button is grey on my computer. Thanks!", "answered"),
        ("Awesome, thanks!", "answered"),
    ],
)
def test_closing_thanks_needs_good_news_before_it(words, expected):
    assert outcome(ADVICE, asker(words), question=OUT_OF_MEMORY).outcome == expected


@pytest.mark.parametrize("words", ["No, it runs at stock clocks.", "It runs on one card.", "Yes, I added that."])
def test_an_answer_to_a_question_is_neither_success_nor_a_failed_fix(words):
    found = labels(say("ben", "Is the card overclocked?"), asker(words), question=OUT_OF_MEMORY)
    assert (found.outcome.outcome, found.fixes) == ("answered", [])


def test_an_announcement_is_not_solved_by_news_that_it_works():
    posts = [say("ben", "Nice one."), asker("On the tablet too, everything is ok.")]
    assert outcome(*posts, title="My game", question="I have released it.").outcome == "answered"


def test_a_report_at_the_end_of_a_long_post_is_its_own_evidence():
    row = outcome(ADVICE, asker("Here is some more background. " * 60 + "Anyway, problem solved."))
    assert row.evidence == "Anyway, problem solved."


def test_someone_elses_success_is_community_confirmed():
    row = outcome(ADVICE, say("cy", "I have the same problem."), say("cy", "That worked, thanks!"))
    assert (row.outcome, row.solution_post_number, row.success_post_number) == ("community_confirmed", 2, 4)
    assert outcome(say("cy", "Downgrading worked for me.")).solution_post_number == 2


@pytest.mark.parametrize(
    "words",
    [
        "It works fine for me.",
        "Glad you figured it out!",
        "I have the same problem, did you solve it?",
        "This was fixed in master.",
    ],
)
def test_helpers_and_me_toos_do_not_solve_a_thread(words):
    assert outcome(say("ben", words)).outcome == "answered"


def test_an_edit_answers_its_own_question():
    row = outcome(question="<p>Why does it hang?</p><p>EDIT: solved, the port was taken.</p>")
    assert (row.outcome, row.solution_post_number) == ("self_solved", 1)


@pytest.mark.parametrize(
    "question",
    [
        "It works fine with one worker. Why?",
        "I fixed it by casting, but now it is slow. Why?",
        "<p>It hangs.</p><p>EDIT: still the same error.</p>",
    ],
)
def test_a_question_that_speaks_of_success_is_still_open(question):
    assert outcome(question=question).outcome == "unanswered"
