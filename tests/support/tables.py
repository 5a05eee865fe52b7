"""A real DuckDB warehouse from a few made-up rows.

    tables = Tables()
    tables.topic(1, family="out_of_memory", solved_after=2).fix(2, "reduce_memory_use", "worked")
    tables.topic(2, family="nccl").post(hours=1, user_id=7, text="Try this.").link("https://example.org")
    tables.add("categories", category_id=1, name="vision")
    connection = tables.connect()       # in memory; or tables.write(folder / "warehouse.duckdb")
    rows(connection, "from resolution_by_family")

Any column can be given by name; one that is not given gets a plain default. Nothing is derived by the rules,
so a test can also write rows that contradict each other.
"""

import html
from datetime import datetime, timedelta

from cuda_triage.schemas.tables import TABLES
from cuda_triage.schemas.tables.outcomes import SOLVED_OUTCOMES
from cuda_triage.warehouse.database import connect, create_tables
from cuda_triage.warehouse.views import create_views
from tests.support.engine import empty_warehouse_file

FORUM = "https://forum.example"
ASKED = datetime(2024, 1, 1)
HELPER = 900
_BLANK = {int: 0, float: 0.0, bool: False, str: "", datetime: ASKED}


def rows(connection, query, *parameters):
    """The result as a list of dicts."""
    result = connection.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


class Tables:
    def __init__(self):
        self.rows = {name: [] for name in TABLES}

    def add(self, table, /, **values):
        """Add one row, and return it as a dict that may still be changed."""
        row = {c.name: None if c.nullable else _BLANK[c.python_type] for c in TABLES[table].columns}
        if unknown := values.keys() - row.keys():
            raise KeyError(f"{table} has no column {sorted(unknown)}")
        self.rows[table].append(row | values)
        return self.rows[table][-1]

    def topic(
        self, topic_id, *, family=None, signature=None, cause=None, outcome=None, solved_after=None,
        asked_at=ASKED, observed_hours=2400, text="A question.", **columns,
    ):  # fmt: skip
        """A topic with its post 1 and its outcome. `columns` are those of topics.

        `family` gives it a main error. `solved_after` adds HELPER's solution that many hours later, as post 2,
        accepted unless `outcome` says otherwise. `observed_hours=None` leaves observed_at NULL.
        """
        outcome = outcome or ("unanswered" if solved_after is None else "accepted")
        observed_at = None if observed_hours is None else asked_at + timedelta(hours=observed_hours)
        defaults = {
            "title": f"Topic {topic_id}", "url": f"{FORUM}/t/topic/{topic_id}", "category_id": 1,
            "created_at": asked_at, "observed_at": observed_at, "fetched_at": observed_at, "views": 100,
            "like_count": 0, "is_complete": outcome != "unknown", "asker_id": 1000 + topic_id,
            "accepted_post_number": 2 if outcome == "accepted" else None, "posts_expected": 0, "posts_count": 0,
        }  # fmt: skip
        row = self.add("topics", topic_id=topic_id, **defaults | columns)
        topic = TopicRows(self, row, asked_at, outcome)
        topic.post(hours=0, user_id=row["asker_id"], text=text)
        if family:
            topic.error(1, family, signature=signature or f"{family} error", cause=cause, is_main=True)
        if solved_after is not None:
            topic.post(hours=solved_after, text="A solution.", is_accepted=outcome == "accepted")
            topic.outcome(solution_post_number=2, best_post_number=2, solution_excerpt="A solution.")
        return topic

    def connect(self):
        """A writable connection to the tables, in memory, and every view."""
        connection = connect()
        create_tables(connection)
        self.insert_into(connection)
        create_views(connection)
        return connection

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(empty_warehouse_file())
        with connect(path) as connection:
            self.insert_into(connection.begin())
            connection.commit()
        return path

    def insert_into(self, connection):
        for name, added in (self.rows | self._implied_rows()).items():
            if added:
                table = TABLES[name]
                connection.from_arrow(table.to_arrow([table.row(**row) for row in added])).insert_into(name)

    def _implied_rows(self):
        """The snapshot and the users, unless the test wrote its own."""
        implied = Tables()
        seen = [topic["observed_at"] for topic in self.rows["topics"] if topic["observed_at"]]
        implied.add(
            "snapshot", forum_url=FORUM, as_of=max(seen, default=None), rules_version="test", software_version="0"
        )
        by_user = {}
        for post in sorted(self.rows["posts"], key=lambda post: post["created_at"]):
            by_user.setdefault(post["user_id"], []).append(post)
        for user_id, posts in by_user.items():
            if user_id is not None:
                implied.add(
                    "users", user_id=user_id, username=posts[-1]["username"], is_staff=posts[-1]["is_staff"],
                    posts=len(posts), first_posted_at=posts[0]["created_at"],
                    last_posted_at=posts[-1]["created_at"],
                )  # fmt: skip
        return {name: self.rows[name] or implied.rows[name] for name in ("snapshot", "users")}


class TopicRows:
    """Adds rows to one topic. Each method returns the topic, so that calls chain."""

    def __init__(self, tables, row, asked_at, outcome):
        self.tables, self.row, self.asked_at = tables, row, asked_at
        self.topic_id, self.asker_id = row["topic_id"], row["asker_id"]
        self.posts = []
        is_solved = None if outcome == "unknown" else outcome in SOLVED_OUTCOMES
        solved = {"is_solved": is_solved, "solved_probability": None if is_solved is None else float(is_solved)}
        self._outcome = self._add("topic_outcomes", outcome=outcome, **solved, **_evidence(outcome))

    def post(self, *, hours=1, user_id=HELPER, by_asker=False, text="A reply.", **columns):
        """The next post, `hours` after post 1."""
        number = columns.get("post_number", self.posts[-1]["post_number"] + 1 if self.posts else 1)
        user_id = self.asker_id if by_asker else user_id
        defaults = {
            "post_id": self.topic_id * 1000 + number, "post_number": number, "post_type": 1, "user_id": user_id,
            "username": None if user_id is None else f"user{user_id}", "like_count": 0, "is_staff": False,
            "created_at": self.asked_at + timedelta(hours=hours), "cooked": f"<p>{html.escape(text)}</p>",
            "text": text, "is_reply": number > 1 and columns.get("post_type", 1) == 1,
            "is_by_asker": user_id == self.asker_id,
        }  # fmt: skip
        self.posts.append(self._add("posts", **defaults | columns))
        for count in ("posts_held", "posts_expected", "posts_count"):
            if self.row[count] is not None:
                self.row[count] += 1
        self.row["last_posted_at"] = self.posts[-1]["created_at"]
        return self

    def outcome(self, **columns):
        """Change columns of its row in topic_outcomes."""
        self._outcome.update(columns)
        return self

    def error(self, post_number, family, **columns):
        signature = columns.get("signature", f"{family} error")
        is_by_asker = next((p["is_by_asker"] for p in self.posts if p["post_number"] == post_number), None)
        defaults = {"signature": signature, "is_by_asker": is_by_asker, "occurrences": 1, **_evidence(signature)}
        self._add("error_mentions", post_number=post_number, family=family, **defaults | columns)
        return self

    def fix(self, post_number, fix, status="suggested", **columns):
        self._add("fix_mentions", post_number=post_number, fix=fix, status=status, **_evidence(fix) | columns)
        return self

    def action(self, post_number, action, status="suggested", **columns):
        values = {"action": action, "kind": "variable", "status": status, **_evidence(action)}
        self._add("fix_actions", post_number=post_number, **values | columns)
        return self

    def diagnostic(self, post_number, diagnostic, status="suggested", **columns):
        values = {"diagnostic": diagnostic, "status": status, **_evidence(diagnostic)}
        self._add("diagnostic_mentions", post_number=post_number, **values | columns)
        return self

    def environment(self, **columns):
        """The asker's set-up, unless `columns` say otherwise."""
        defaults = {"post_number": 1, "user_id": self.asker_id, "is_asker": True, "evidence": "Stated."}
        self._add("environments", **defaults | columns)
        return self

    def link(self, url, **columns):
        """An outbound link of the latest post."""
        post_id = self.posts[-1]["post_id"]
        defaults = {
            "post_id": post_id, "domain": url.split("/")[2].lower() if "//" in url else None, "clicks": 0,
            "position": 1 + sum(link["post_id"] == post_id for link in self.tables.rows["links"]),
            "is_internal": url.startswith((FORUM, "/")), "is_inbound": False,
        }  # fmt: skip
        self._add("links", url=url, **defaults | columns)
        return self

    def _add(self, table, /, **values):
        return self.tables.add(table, topic_id=self.topic_id, **values)


def _evidence(label):
    return {"rule_id": "test", "evidence": f"Evidence of {label}."}
