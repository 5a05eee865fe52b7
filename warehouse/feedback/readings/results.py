"""Takes a model's results in: checks each, keeps it in raw/, and counts what came of them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import msgspec

from cuda_triage.schemas.readings import ModelAnswer, Reading, ReadingCounts
from cuda_triage.warehouse.feedback.readings.requests import estimated_tokens
from cuda_triage.warehouse.raw.format import write_format
from cuda_triage.warehouse.raw.readings import reading_log
from cuda_triage.warehouse.store import Store
from cuda_triage.warehouse.triage.readings.checks import InvalidAnswerError, checked, thread_hash
from cuda_triage.warehouse.triage.thread import Thread

_LONGEST_ANSWER = 30_000
_TOO_FEW_TOKENS = "The server counted too few tokens, so it may be cutting threads. Raise its context."


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(msgspec.Struct):
    """What is used of a server's chat completion."""

    choices: list[_Choice]
    usage: _Usage | None = None


@dataclass
class ReadingInbox:
    store: Store
    run_id: str
    counts: ReadingCounts = field(default_factory=ReadingCounts)
    troubles: Counter[str] = field(default_factory=Counter)
    """Each with the number of threads that had it."""

    def __post_init__(self) -> None:
        write_format(self.store)
        self._log = reading_log(self.store)

    def take(self, thread: Thread, model: str, prompt_version: str, result: Completion | str) -> str | None:
        """`result` is a text if the server refused the thread. Returns why the thread failed, if it did."""
        answer, fault = None, result if isinstance(result, str) else None
        if isinstance(result, Completion):
            try:
                answer = self._counted(result, thread)
            except (InvalidAnswerError, msgspec.DecodeError) as error:
                reason = error if isinstance(error, InvalidAnswerError) else "it is not the JSON that was asked for"
                fault = f"The model's answer cannot be used: {reason}."
        facts: dict[str, Any] = {"run_id": self.run_id, "model": model, "prompt_version": prompt_version}
        self._log.append(Reading(topic_id=thread.topic_id, thread_hash=thread_hash(thread), answer=answer, **facts))
        return fault and self.fail(fault)

    def fail(self, fault: str) -> str:
        self.counts.threads_failed += 1
        self.troubles[fault] += 1
        return fault

    def warnings(self) -> list[str]:
        """One for each kind of trouble. Those that differ only in a number are of one kind."""
        kinds: dict[str, tuple[str, int]] = {}
        for trouble, count in self.troubles.most_common():
            example, so_far = kinds.get(kind := re.sub(r"\d+", "", trouble), (trouble, 0))
            kinds[kind] = example, so_far + count
        return [f"{example} Threads: {count:,}." for example, count in kinds.values()]

    def _counted(self, completion: Completion, thread: Thread) -> ModelAnswer:
        counts, usage = self.counts, completion.usage or _Usage()
        counts.prompt_tokens += usage.prompt_tokens or 0
        counts.completion_tokens += usage.completion_tokens or 0
        answer = _answer(completion)
        sound = checked(answer, thread)
        counts.threads_read += 1
        counts.attempts_dropped += len(answer.attempts) - len(sound.attempts)
        counts.summaries_dropped += bool(answer.summary and sound.solution_post and not sound.summary)
        if usage.prompt_tokens and usage.prompt_tokens < estimated_tokens(thread) / 2:
            self.troubles[_TOO_FEW_TOKENS] += 1
        return answer


def _answer(completion: Completion) -> ModelAnswer:
    choice = completion.choices[0] if completion.choices else _Choice(_Message())
    if choice.finish_reason == "length":
        raise InvalidAnswerError("it was cut off")
    if choice.finish_reason == "content_filter" or choice.message.refusal or not choice.message.content:
        raise InvalidAnswerError("it is a refusal, or empty")
    # With no schema to hold them, models think aloud first, or put a fence around the object.
    text = choice.message.content.rpartition("</think>")[2][:_LONGEST_ANSWER]
    return msgspec.json.decode(
        text[text.find("{") : text.rfind("}") + 1].encode(errors="replace"), type=ModelAnswer
    )
