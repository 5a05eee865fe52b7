import pytest

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.answers.lookup.answer import look_up
from cuda_triage.warehouse.triage.known_fixes import MAX_STEPS, load_known_fixes
from cuda_triage.warehouse.triage.log import read_log
from cuda_triage.warehouse.triage.patterns.rule_files import RuleFiles
from cuda_triage.warehouse.triage.remedies.hazards import Hazards
from cuda_triage.warehouse.triage.rulebook import load_rulebook

KNOWN = load_known_fixes(None)
OUT_OF_MEMORY = "torch.OutOfMemoryError: CUDA out of memory."
BUS_ERROR = "RuntimeError: DataLoader worker (pid 5) is killed by signal: Bus error."
KILLED = "torch.distributed.elastic.multiprocessing.api:failed (exitcode: -9) local_rank: 0"
OWN_FIX = """
[[known_fix]]
id = "our_shm"
title = "Shared memory"
why = "Our pods have little."
pattern = 'Bus error'
steps = ["Use the big pod."]
matches = ["Bus error"]
"""


def fixes_given(log, **options):
    answer = look_up(log, None, **options)
    return [each.id for each in answer.diagnoses] + [each.known_fix for each in answer.errors if each.known_fix]


def test_each_fix_answers_its_own_examples_and_no_other_does():
    for fix in KNOWN.rules.rules:
        KNOWN.check(fix)
        assert fix.matches, fix.id
        assert fix.sources, fix.id
        for log in fix.matches:
            assert set(fixes_given(f"Epoch 3/10: loss=0.41\n{log}\nINFO step=200")) == {fix.id}, log
        for log in fix.rejects:
            assert fix.id not in fixes_given(log), log


def test_no_step_is_dangerous_and_no_id_is_taken():
    reading, hazards = read_log(""), Hazards(RuleFiles())
    general = [*reading.families.values(), *reading.causes.values()]
    steps = [step for fix in KNOWN.rules.rules for step in fix.all_steps]
    steps += [step for row in general for step in row.first_steps.splitlines()]
    commands = [command for step in steps for command in step.split("`")[1::2]]
    assert [command for command in commands if hazards.of(command)] == []
    assert max(len(row.first_steps.splitlines()) for row in general) <= MAX_STEPS
    assert {fix.id for fix in KNOWN.rules.rules}.isdisjoint([*reading.families, *reading.causes])


@pytest.mark.parametrize(
    "log",
    [
        "[WARNING] async_io requires the dev libaio .so object and headers but these were not found.\n"
        "/usr/bin/ld: cannot find -laio: No such file or directory",
        "Installed CUDA version 12.4 does not match the version torch was compiled with 12.1 but since the APIs "
        "are compatible, accepting this combination",
        "[W socket.cpp:436] [c10d] The server socket cannot be initialized on [::]:29500 (errno: 97).",
        "[W socket.cpp:663] [c10d] The client socket has failed to connect to [localhost]:29500 (errno: 99).",
        "[deepspeed] OVERFLOW! Rank 0 Skipping step. Attempted loss scale: 65536, reducing to 32768",
        "INFO vllm: Using FlashAttention-2 backend. gpu_memory_utilization=0.9",
        "WARNING: Cannot use FA version 2 is not supported due to FA2 is only supported on devices with compute "
        "capability >= 8",
        "NCCL INFO NET/Socket : Using [0]eth0:10.0.0.2<0> [1]docker0:172.17.0.1<0>",
        "`flash-attention` package not found, consider installing: No module named 'flash_attn'.",
        "Starting ComfyUI on a Jetson Orin under slurm, with jax and ollama",
    ],
)
def test_a_harmless_line_gets_no_fix(log):
    assert fixes_given(log) == []


def test_the_program_decides_the_advice_unless_the_figures_say_more():
    held = (
        "CUDA out of memory. Tried to allocate 338.00 MiB (GPU 0; 15.95 GiB total capacity; "
        "1.62 GiB already allocated; 23.00 MiB free; 1.70 GiB reserved in total by PyTorch)"
    )
    assert fixes_given(OUT_OF_MEMORY) == []
    assert fixes_given(f'File "/opt/vllm/worker.py"\n{OUT_OF_MEMORY}') == ["vllm_out_of_memory"]
    assert fixes_given(f'File "/opt/vllm/worker.py"\n{held}') == []


def test_a_step_is_given_only_where_it_applies():
    def steps(path):
        answer = look_up(f"{path}: fatal error: Python.h: No such file or directory", None)
        return " ".join(answer.diagnoses[0].steps)

    assert "python3-dev" in steps("/tmp/main.c")
    assert "Windows" not in steps("/tmp/main.c")
    assert "python3-dev" not in steps(r"C:\Temp\main.c")


def test_a_symptom_gives_way_to_its_cause():
    assert fixes_given(KILLED) == ["rank_killed"]
    assert fixes_given(f"{KILLED}\n{BUS_ERROR}") == ["dataloader_shared_memory"]
    assert fixes_given(f"{OUT_OF_MEMORY}\n{KILLED}") == []


def test_a_failure_around_the_gpu_is_no_error_and_is_found_late_in_a_long_log():
    answer = look_up(iter(["step 1\n" * 1000] * 3 + [BUS_ERROR]), None)
    assert (answer.errors, [each.id for each in answer.diagnoses]) == ([], ["dataloader_shared_memory"])


def test_a_familys_steps_have_sources_but_not_those_that_a_stack_puts_in_their_place():
    assert look_up(OUT_OF_MEMORY, None).errors[0].sources
    assert not look_up(f"model.generate(ids)\n{OUT_OF_MEMORY}", None).errors[0].sources


def test_a_users_fix_comes_first_and_changes_no_label(tmp_path):
    (tmp_path / "ours.toml").write_text(OWN_FIX)
    assert fixes_given(BUS_ERROR, user_rules=tmp_path) == ["our_shm"]
    assert RuleFiles(tmp_path).digest_without_corrections() == RuleFiles().digest_without_corrections()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("steps =", 'family = "memory"\nsteps =', "memory is not a known family"),
        ("steps =", 'family = "nccl"\nyields_to = ["fragmentation"]\nsteps =', "not a known cause of its family"),
        ('"Use the big pod."', "{ when = '(', do = 'x' }", "not valid RE2"),
        ('"Use the big pod."', "", "cannot be empty"),
        ('["Bus error"]', '["Killed"]', "does not match"),
    ],
)
def test_a_bad_fix_is_refused_with_its_reason(tmp_path, old, new, reason):
    (tmp_path / "ours.toml").write_text(OWN_FIX.replace(old, new))
    with pytest.raises(UsageError, match=reason):
        load_rulebook(tmp_path)
