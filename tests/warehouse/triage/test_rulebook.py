"""A user's own rules and corrections."""

import pytest

from cuda_triage.schemas.faults import UsageError
from cuda_triage.schemas.tables.errors import FAMILIES
from cuda_triage.warehouse.triage.errors.mentions import read_errors
from cuda_triage.warehouse.triage.errors.rules import load_error_rules
from cuda_triage.warehouse.triage.log import read_log
from cuda_triage.warehouse.triage.patterns.rule_files import RuleFiles
from cuda_triage.warehouse.triage.rulebook import load_rulebook
from tests.support.error_threads import built_in_rules, code, label_thread, thread

OWN_RULE = """
[[error]]
id = "pool_exhausted"
family = "out_of_memory"
why = "Our allocator."
signature = "Acme: pool {1} exhausted"
pattern = 'acme pool (\\w+) is exhausted'
matches = ["acme pool main is exhausted"]
rejects = ["acme pool main is ready"]
"""


@pytest.fixture
def folder_with(tmp_path):
    def write(text):
        (tmp_path / "ours.toml").write_text(text)
        return tmp_path

    return write


def test_reference_rows_explain_every_family_and_cause():
    rows = built_in_rules().reference_rows()
    assert sorted(row.family for row in rows["error_families"]) == sorted(FAMILIES)
    assert {"fragmentation", "class_index_out_of_range"} <= {row.cause for row in rows["error_causes"]}
    assert rows["remedies"]


def test_a_users_rule_beats_the_catch_all_and_changes_the_version(folder_with):
    folder, log = folder_with(OWN_RULE), "RuntimeError: CUDA error: acme pool Weights is exhausted"
    rules = load_rulebook(folder)
    [row] = label_thread(thread(code(log)), rules).errors
    assert (row.family, row.signature) == ("out_of_memory", "Acme: pool weights exhausted")
    assert read_log(log, folder).errors[0].signature == row.signature
    assert rules.version != built_in_rules().version


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("is exhausted'", "(?=is)'", "pool_exhausted: its pattern is not valid RE2"),
        ("is exhausted'", "is) exhausted|x'", "pool_exhausted: its pattern is not valid RE2"),
        ("is exhausted'", "is exhausted|'", "matches empty text"),
        ("is exhausted'", "{NO_SUCH}'", "{NO_SUCH} is not a term"),
        ("matches =", "near = '('\nmatches =", "pool_exhausted: its pattern is not valid RE2"),
        ("matches =", "near = ['acme', '(']\nmatches =", "pool_exhausted: its pattern is not valid RE2"),
        ("matches =", "in_headline = true\nmatches =", "only a paraphrase can be `in_headline`"),
        ('"out_of_memory"', '"oom"', "oom is not a known family. There are: out_of_memory"),
        ("why =", 'cause = "ecc_error"\nwhy =', "ecc_error is not a known cause of out_of_memory"),
        ("{1}", "{2}", "has no such group"),
        ("Acme: pool {1} exhausted", "cuDNN error", "already belongs to cudnn"),
        ("main is ready", "b is exhausted", "which it should reject"),
        ("[[error]]", "[[errors]]", "[[errors]] is not a kind of rule"),
    ],
)
def test_a_bad_rule_is_refused_with_its_reason(folder_with, old, new, complaint):
    with pytest.raises(UsageError) as refusal:
        load_rulebook(folder_with(OWN_RULE.replace(old, new)))
    assert complaint in str(refusal.value)


def test_a_log_is_not_read_with_a_misspelt_section(folder_with):
    with pytest.raises(UsageError, match=r"\[\[errors\]\] is not a kind of rule"):
        read_log("acme pool main is exhausted", folder_with(OWN_RULE.replace("[[error]]", "[[errors]]")))


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("cudnn", [(1, "cudnn_status", True), (2, "oom_pytorch", False)]),
        ("hardware", [(1, "error_correction", True), (2, "oom_pytorch", False)]),
        ("none", [(2, "oom_pytorch", False)]),
    ],
)
def test_a_correction_sets_the_askers_family(folder_with, family, expected):
    folder = folder_with(f'[[error_correction]]\ntopic_id = 7\nfamily = "{family}"\nwhy = "Checked."')
    rules = load_error_rules(RuleFiles(folder))
    topic = thread(code("CUDA out of memory\nCUDNN_STATUS_BAD_PARAM"), "<p>I also get CUDA out of memory.</p>")
    assert [(row.post_number, row.rule_id, row.is_main) for row in read_errors(topic, rules)] == expected
    topic.topic_id = 8
    assert read_errors(topic, rules)[0].family == "out_of_memory"
