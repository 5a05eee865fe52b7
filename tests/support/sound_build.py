"""A small made-up build that passes every expectation, with rows in every table, and ways to spoil it."""

import shutil
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import great_expectations as gx
import pyarrow.parquet as pq

from cuda_triage.expectations.checks import id_of
from cuda_triage.expectations.gate import check_warehouse
from cuda_triage.expectations.suites import load_suites
from cuda_triage.schemas.tables import TABLES
from cuda_triage.warehouse.database import connect
from tests.support.tables import ASKED, FORUM, Tables

SUITES = load_suites()
NOW = ASKED + timedelta(days=101)


@dataclass(frozen=True)
class Build:
    folder: Path

    @property
    def database(self):
        return self.folder / "warehouse.duckdb"

    @property
    def parquet(self):
        return self.folder / "parquet"

    def copy_to(self, folder):
        return Build(shutil.copytree(self.folder, folder, dirs_exist_ok=True))

    def change(self, statements):
        """Run SQL on the database alone."""
        with connect(self.database) as connection:
            connection.execute(statements)
        return self

    def write_parquet(self):
        with connect(self.database) as connection:
            for name in TABLES:
                (self.parquet / name).mkdir(parents=True, exist_ok=True)
                pq.write_table(connection.table(name).to_arrow_table(), self.parquet / name / "part.parquet")
        return self

    def judged(self, *names, now=NOW, **options):
        """Only the named suites or checks, which is much quicker than all."""
        suites = [
            gx.ExpectationSuite(suite.name, chosen)
            for suite in SUITES
            if (chosen := [each for each in suite.expectations if {suite.name, id_of(suite.name, each)} & {*names}])
        ]
        assert suites
        return check_warehouse(self.database, self.parquet, now=now, suites=suites, **options)


def sound_build(folder):
    """Topic 1 has an accepted answer and every kind of label, 2 is answered, 3 is not. Run `second` is judged."""
    tables = Tables()
    solved = tables.topic(1, family="out_of_memory", cause="fragmentation", solved_after=2)
    solved.fix(2, "reduce_memory_use", "worked").diagnostic(2, "run_on_cpu").environment(torch_version="2.1.0")
    solved.action(2, "A_B=1", "worked")
    solved.link("https://example.org/docs").post(hours=3, by_asker=True, reply_to_post_number=2)
    tables.topic(2, outcome="answered").post(updated_at=ASKED + timedelta(hours=2))
    tables.topic(3).outcome(read_by="big")
    tables.add("suggested_topics", topic_id=1, position=1, suggested_topic_id=77)
    tables.add("topic_tags", topic_id=1, tag="memory")
    tables.add("code_blocks", topic_id=1, post_id=1001, post_number=1, position=1, line_count=1, code="x = 1")
    tables.add("categories", category_id=1, name="vision", parent_category_id=2)
    tables.add("categories", category_id=2, name="all")
    tables.add("listed_topics", topic_id=77, created_at=ASKED)
    tables.add("error_families", family="out_of_memory")
    tables.add("error_causes", cause="fragmentation", family="out_of_memory")
    tables.add("remedies", remedy="run_on_cpu", kind="diagnostic")
    tables.add("remedies", remedy="reduce_memory_use", kind="fix")
    tables.add("topic_changes", run_id="second", topic_id=1, change="solved")
    tables.add("readings", topic_id=3, model="big")
    _add_operations(tables)
    tables.write(Build(folder).database)
    return Build(folder).write_parquet()


def _add_operations(tables):
    """The runs' own figures are large enough for drift to apply."""
    figures = {"topics": 1000, "posts": 4000, "gpu_error_topics": 200, "other_gpu_topics": 10}
    for days, run_id, rejected in ((2, "first", 1), (1, "second", 0)):
        started = NOW - timedelta(days=days)
        counts = {"records_read": 1000, "records_loaded": 1000 - rejected, "records_quarantined": rejected}
        tables.add("inputs", input_id=f"{run_id}-input", source=f"{run_id}.json", run_id=run_id, **counts)
        tables.add(
            "runs", run_id=run_id, started_at=started, finished_at=started + timedelta(minutes=1),
            status="published", command="run", sources=f"{run_id}.json", **counts, **figures,
        )  # fmt: skip
    tables.add(
        "quarantine", source="first.json", position=7, topic_id=9, reason="Expected `int`, got `str`",
        reason_code="invalid_field", json_path="$.id", input_id="first-input", run_id="first",
    )  # fmt: skip
    tables.add(
        "schema_drift", run_id="first", json_path="post.mood", change="appeared", found_type="string",
        occurrences=12, example_topic_id=2, example='"calm"', first_seen=NOW - timedelta(days=2),
    )  # fmt: skip
    tables.add(
        "snapshot", forum_url=FORUM, as_of=NOW - timedelta(days=1), rules_version="test", software_version="0",
        topics_archived=3, posts_merged=6,
    )  # fmt: skip
