from datetime import date, datetime

import pytest
from selectolax.lexbor import LexborHTMLParser

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.answers.report import write_resolution_report
from cuda_triage.warehouse.answers.scope import Scope, stated_scope
from tests.support.tables import Tables


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    tables = Tables()
    tables.add("categories", category_id=1, name="Vision")
    tables.topic(1, family="nccl", asked_at=datetime(2023, 9, 30))
    tables.topic(2, family="driver", asked_at=datetime(2023, 10, 1), solved_after=1, title="Solved long ago")
    tables.topic(3, family="cudnn", asked_at=datetime(2023, 12, 31))
    for id_ in (4, 5, 6):
        tables.topic(id_, family="driver", signature=f"Fault {id_ % 2}", asked_at=datetime(2024, 3, 31, 23, id_))
    tables.topic(
        7, family="driver", signature="Fault 1", asked_at=datetime(2024, 4, 1), solved_after=1, title="Alike"
    )
    return tables.write(tmp_path_factory.mktemp("store") / "warehouse.duckdb")


def test_a_quarters_report_holds_that_quarter_and_compares_it_with_the_one_before(warehouse, tmp_path):
    write_resolution_report(
        warehouse, tmp_path / "q.html", scope=Scope(date(2024, 1, 1), date(2024, 3, 31), "vision")
    )
    page = LexborHTMLParser((tmp_path / "q.html").read_text())

    assert page.css_first(".tile strong").text() == "3"
    assert "1 Oct 2023 to 31 Dec 2023" in page.css_first("#comparison p").text()
    rows = [[cell.text() for cell in row.css("td")[:3]] for row in page.css("#comparison tbody tr")]
    assert rows == [["All GPU errors", "3", "2"], ["driver", "3", "1"], ["cudnn", "0", "1"]]
    assert [code.text() for code in page.css("#priorities h3 + div code")] == ["Fault 0", "Fault 1"]
    assert (page.css_first("#open").text().count("Solved, same"), "Alike" in page.css_first("#open").text()) == (
        1,
        True,
    )
    assert not any("solved" in chart.attributes["alt"].lower() for chart in page.css("img"))


@pytest.mark.parametrize(
    ("since", "until", "before"),
    [
        ("2024-03-01", "2024-03-31", ("2024-02-01", "2024-02-29")),
        ("2024-01-01", "2024-12-31", ("2023-01-01", "2023-12-31")),
        ("2024-01-08", "2024-01-14", ("2024-01-01", "2024-01-07")),
        ("2024-06-09", None, ("2024-06-07", "2024-06-08")),
    ],
)
def test_the_period_before_is_as_long(since, until, before):
    assert stated_scope(since, until, None, None).period_before(date(2024, 6, 10)) == stated_scope(
        *before, None, None
    )


@pytest.mark.parametrize(
    ("scope", "cause"),
    [
        (("last week", None, None, None), "is not a day"),
        (("2024-02-01", "2024-01-01", None, None), "is before"),
        ((None, None, "audio", None), r"There are: Vision \(1\)"),
        ((None, None, None, "it's"), "--tag it's: no stored topic"),
    ],
)
def test_a_mistaken_scope_is_named(warehouse, tmp_path, scope, cause):
    with pytest.raises(UsageError, match=cause):
        write_resolution_report(warehouse, tmp_path / "q.html", scope=stated_scope(*scope))
