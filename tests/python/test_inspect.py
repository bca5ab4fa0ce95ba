import json
import subprocess
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate, use_tools

from triplecheck.inspect_ai import check, proof, reason

MOCK = "mockllm/model"


def evaluate(sample, solver, outputs, folder):
    outputs = [ModelOutput.from_content(MOCK, output) if isinstance(output, str) else output for output in outputs]
    # Without a usage, the mock would download a tokenizer to count it.
    model = get_model(MOCK, custom_outputs=[output.model_copy(update={"usage": ModelUsage()}) for output in outputs])
    [log] = eval(Task([sample], solver=solver, scorer=proof()), model, log_dir=str(folder), display="none")
    assert log.status == "success", log.error
    return log.samples[0]


def test_the_solver_revises_until_there_is_a_proof(talks, tmp_path):
    sample = Sample(input=talks.problem, choices=["1", "2"], target="B")
    sample = evaluate(sample, reason(), [talks.incomplete, talks.faithful], tmp_path)
    assert sample.output.completion == "B"
    assert len(sample.store["triplecheck"]["rounds"]) == 2
    assert sample.scores["proof"].value == {"right": "C", "proved": True, "proved_and_right": True}


def test_the_tool_checks_and_the_scorer_doubts_an_asserted_answer(talks, tmp_path):
    outputs = [ModelOutput.for_tool_call(MOCK, "check", {"graph": talks.incomplete}), talks.asserted]
    sample = evaluate(Sample(input=talks.problem, target="2"), [use_tools(check()), generate()], outputs, tmp_path)
    assert json.loads(sample.messages[2].text)["status"] == "open"
    assert sample.scores["proof"].value == {"right": "C", "proved": False, "proved_and_right": False}


def test_the_command_line_finds_the_solver_by_its_entry_point(talks, tmp_path):
    (tmp_path / "talks.py").write_text(f"""
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model

@task
def talks():
    output = ModelOutput.from_content({MOCK!r}, {talks.faithful!r})
    output.usage = ModelUsage()
    return Task([Sample(input={talks.problem!r})], model=get_model({MOCK!r}, custom_outputs=[output]))
""")
    flags = ["--solver", "triplecheck/reason", "-S", "rounds=2", "--display", "none"]
    subprocess.run([Path(sys.executable).with_name("inspect"), "eval", "talks.py", *flags], cwd=tmp_path, check=True)
    [log] = list_eval_logs(str(tmp_path / "logs"))
    assert read_eval_log(log).samples[0].output.completion == "2"
