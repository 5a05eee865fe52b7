"""reports/resolution.html: one file, with no script and no network."""

from pathlib import Path

from cuda_triage.warehouse.answers.accuracy import SCORE_FILE, accuracy_of
from cuda_triage.warehouse.answers.pages import environment, write_page
from cuda_triage.warehouse.answers.report.charts import NARROW, WIDE, charts_of
from cuda_triage.warehouse.answers.report.facts import ENOUGH, read_facts
from cuda_triage.warehouse.answers.report.figures import write_figures
from cuda_triage.warehouse.answers.report.findings import findings
from cuda_triage.warehouse.answers.report.forums import compare_forums, unfairness, with_forums
from cuda_triage.warehouse.answers.report.readers import caveat, read_readers
from cuda_triage.warehouse.answers.scope import Scope
from cuda_triage.warehouse.answers.wording import duration, interval
from cuda_triage.warehouse.feedback.evaluation import kept_labels
from cuda_triage.warehouse.feedback.solved_rate import corrected_rate
from cuda_triage.warehouse.forums import forums_of
from cuda_triage.warehouse.published import SAMPLE_NOTICE, Databases, open_warehouse
from cuda_triage.warehouse.raw.journal import Evaluated
from cuda_triage.warehouse.shares import Share


def write_resolution_report(
    database: Databases,
    target: Path,
    score_file: Path = SCORE_FILE,
    *,
    scope: Scope | None = None,
    evaluation: Evaluated | None = None,
    figures: Path | None = None,
) -> list[Path]:
    """`evaluation` holds the user's own labels. Returns the charts that it also wrote to the folder `figures`."""
    labels = kept_labels(evaluation)
    with open_warehouse(database) as connection:
        facts = read_facts(connection, scope or Scope())
        forums = forums_of(connection)
        compared = compare_forums(connection, forums) if len(forums) > 1 else []
        readers = read_readers(connection, labels, accuracy_of(facts.snapshot["rules_version"], score_file))
        corrected = {
            population: corrected_rate(connection, labels, only_gpu=population == "gpu") if labels else None
            for population in ("gpu", "all")
        }
    charts, pages = charts_of(facts), environment(Path(__file__).parent / "templates", forums=forums)
    pages.filters.update(duration=duration)
    pages.globals.update(interval=interval, Share=Share, charts=charts, NARROW=NARROW, WIDE=WIDE, ENOUGH=ENOUGH)
    html = pages.get_template("resolution.html").render(
        facts=facts,
        findings=with_forums(findings(facts, readers), compared),
        compared=compared,
        unfair=list(unfairness(compared)),
        readers=readers,
        solved_caveat=caveat(readers, "solved"),
        corrected=corrected,
        labels_file=evaluation and evaluation.source,
        sample_notice=SAMPLE_NOTICE,
    )
    write_page(target, html)
    return write_figures(charts, facts, figures) if figures else []
