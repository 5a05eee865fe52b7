import duckdb
import pytest

from tests.support.tables import Tables, rows


@pytest.fixture(scope="session")
def empty_warehouse():
    tables = Tables()
    with tables.connect() as connection:
        connection.execute("delete from snapshot")
        yield connection


@pytest.fixture
def tables():
    return Tables()


@pytest.fixture
def query(empty_warehouse, tables):
    """Runs SQL over the test's `tables` as they stand. Creating the views once keeps these tests quick."""

    def run(sql, *parameters):
        empty_warehouse.begin()
        try:
            tables.insert_into(empty_warehouse)
            return rows(empty_warehouse, sql, *parameters)
        finally:
            empty_warehouse.rollback()

    return run


@pytest.fixture
def values(query):
    """Like `query`, with each row as a tuple."""
    return lambda sql, *parameters: [tuple(row.values()) for row in query(sql, *parameters)]


@pytest.fixture(scope="session")
def busy_warehouse(tmp_path_factory):
    """The path of a warehouse in which every view has rows."""
    tables = Tables()
    solved = tables.topic(1, family="out_of_memory", signature="CUDA out of memory", solved_after=2, text="Memory?")
    solved.link("https://pytorch.org/docs/stable/cuda.html").link("https://github.com/a/b/issues/1")
    solved.fix(2, "reduce_memory_use", "worked").environment(torch_version="2.1.0", gpu_model="RTX 3090")
    solved.action(2, "A_B=1", "worked").error(1, "out_of_memory", signature="Other", cause="fragmentation")
    tables.topic(2, family="out_of_memory", signature="CUDA out of memory", observed_hours=9000)
    waiting = tables.topic(3, family="device_side_assert", cause="bad_label", outcome="answered").post()
    waiting.diagnostic(2, "run_on_cpu").fix(2, "fix_indices")
    tables.topic(4, outcome="unknown")
    tables.topic(5, solved_after=30)
    tables.add("listed_topics", topic_id=9)
    tables.add("runs", status="published")
    for name in ("inputs", "quarantine", "schema_drift"):
        tables.add(name)
    return tables.write(tmp_path_factory.mktemp("busy") / "data" / "warehouse.duckdb")


@pytest.fixture(scope="session")
def busy(busy_warehouse):
    with duckdb.connect(busy_warehouse, read_only=True) as connection:
        yield connection
