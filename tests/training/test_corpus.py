import json
from functools import cache

from benchmarks import scoring
from benchmarks.holdout import held_out_ids
from training import corpus


def test_no_held_out_thread_is_trained_on_under_any_id(shared, monkeypatch):
    read_threads = cache(lambda folder: list(scoring.read_threads(folder)))  # This test and the code need the same.
    monkeypatch.setattr(corpus, "read_threads", read_threads)

    def question(thread):
        return thread.title, thread.posts[0].body.text[:200]

    held_out = set()
    for folder in (shared / "data" / "threads", shared / "data" / "labelled"):
        ids = held_out_ids(map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()))
        held_out |= {question(thread) for thread in read_threads(folder) if thread.topic_id in ids}
    trained = [question(case.thread) for case in corpus.load_cases(shared / "data")]

    assert min(len(held_out), len(trained)) > 1000
    assert held_out.isdisjoint(trained)
