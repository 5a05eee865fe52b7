from markdown_it import MarkdownIt

from cuda_triage.flows.runtime.summary import RunSummary


def test_the_artifact_shows_crawl_lines_and_warnings_as_text():
    warning = "<img src=x>\n\n# [a](http://a.example)"
    summary = RunSummary(run_id="1", status="published", crawl=["Fetched 3 topics."], warnings=[warning])
    page = MarkdownIt().render(summary.markdown())
    assert "<li>Fetched 3 topics.</li>" in page
    assert "<li>Warning: &lt;img src=x&gt; # [a](http://a.example)</li>" in page


def test_the_artifact_counts_the_warnings_that_it_leaves_out():
    summary = RunSummary(run_id="1", warnings=[f"Number {number}" for number in range(1, 26)])
    assert summary.markdown().endswith("- Warning: Number 20\n- 5 more warnings.\n")
