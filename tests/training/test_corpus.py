import json

from benchmarks.holdout import held_out_ids
from benchmarks.scoring import read_threads
from training.corpus import load_cases


def test_no_held_out_thread_is_trained_on_under_any_id(shared):
    def question(thread):
        return thread.title, thread.posts[0].body.text[:200]

    held_out = set()
    for folder in (shared / "data" / "threads", shared / "data" / "labelled"):
        ids = held_out_ids(map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()))
        held_out |= {question(thread) for thread in read_threads(folder) if thread.topic_id in ids}
    trained = [question(case.thread) for case in load_cases(shared / "data")]

    assert min(len(held_out), len(trained)) > 1000
    assert held_out.isdisjoint(trained)
