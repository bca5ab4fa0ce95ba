import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import triplecheck
from triplecheck import Checker, Reply, TriplecheckError

COMMAND = Path(sys.executable).with_name("triplecheck")


def scripted(*replies):
    replies = iter(replies)
    return lambda messages: next(replies)


@pytest.fixture
def server(talks):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            body = {"choices": [{"message": {"content": talks.faithful}, "finish_reason": "stop"}]}
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_command_loads_the_z3_that_came_with_it():
    with subprocess.Popen([COMMAND, "check", "--batch", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b'{"id": 1, "graph": "ask 1 + 1"}\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["answer"] == "2"
        loaded = {
            line.split()[-1] for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines() if "libz3" in line
        }
    assert [Path(library).is_relative_to(Path(sys.prefix).resolve()) for library in loaded] == [True]


def test_a_verdict_is_typed(talks):
    verdict = triplecheck.check(talks.faithful, talks.problem)
    assert (verdict.status, verdict.answer) == ("proved", "2")
    assert verdict.grounds[-1].quotes == ["Omar speaks before Ines."]
    assert triplecheck.check(talks.asserted, talks.problem).doubts[0].kind == "uncited"
    assert triplecheck.check(talks.incomplete).diagnostics[0].code == "undetermined"
    assert triplecheck.check("(Zoë,\n").status == "invalid"
    assert triplecheck.check("use kinship\n(Ann, has, 3 sisters)\nask (Ann, has, ? sisters)").answer == "3"


def test_explain_diff_guide_and_graph_in(talks):
    assert triplecheck.explain(talks.faithful, "(Omar, slot, 1)").result == "holds"
    assert ("Omar", "slot", "1") in triplecheck.explain(talks.faithful, "(Omar, slot, 2)").world.edges
    assert triplecheck.diff(talks.faithful, talks.asserted).result == "different"
    assert (
        triplecheck.diff(talks.faithful, talks.faithful.replace("Omar.slot < Ines", "Ines.slot > Omar")).result
        == "equivalent"
    )
    assert "ask" in triplecheck.guide() and "use kinship" in triplecheck.guide("kinship")
    assert triplecheck.graph_in(f"<think>```\nask 1\n```</think>So:\n```\n{talks.faithful}\n```") == talks.faithful
    assert triplecheck.graph_in("It is 2.") is None
    assert "s2: Omar speaks before Ines." in triplecheck.prompt(talks.problem)[-1]["content"]


def test_any_function_is_a_model(talks):
    last = Reply(text=talks.faithful, usage={"output_tokens": 7})
    solution = triplecheck.solve(talks.problem, scripted(talks.incomplete, last))
    assert (solution.status, solution.answer, solution.stands_on_text) == ("proved", "2", True)
    assert solution.calls[1].request.messages[-1]["content"] == solution.rounds[0].feedback
    assert solution.calls[1].reply.usage.output_tokens == 7
    assert triplecheck.solve(talks.problem, scripted(talks.incomplete), rounds=1, strict=True).status == "abstained"
    assert triplecheck.solve(talks.problem, scripted(), start=talks.faithful).answer == "2"


def test_a_named_model_and_a_run_as_a_data_frame(talks, server, tmp_path):
    assert triplecheck.solve(talks.problem, "vllm/any", base_url=server).answer == "2"
    items = [{"id": name, "question": talks.problem, "answer": key} for name, key in [("007", "2"), ("other", "1")]]
    (tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, items)))
    flags = ["--model", "vllm/any", "--base-url", server, "--out", tmp_path / "run"]
    subprocess.run([COMMAND, "eval", tmp_path / "items.jsonl", *flags], check=True)
    frame = triplecheck.read_run(tmp_path / "run")
    assert frame.set_index("id")["outcome"].to_dict() == {"007": "correct", "other": "wrong"}


def test_a_failing_model_raises_its_own_error_and_costs_nothing_more(talks):
    def interrupted(messages):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        triplecheck.solve(talks.problem, interrupted)
    with pytest.raises(TypeError, match="not NoneType"):
        triplecheck.solve(talks.problem, lambda messages: None)
    assert triplecheck.check(talks.faithful).answer == "2"


def test_a_wrong_call_names_its_cause(talks, tmp_path):
    for call, cause in [
        (lambda: triplecheck.solve(talks.problem, scripted(), ronuds=2), "ronuds"),
        (lambda: triplecheck.check(talks.faithful, {"pasage": "x"}), "pasage"),
        (lambda: triplecheck.guide("kinshop"), "kinshop"),
        (lambda: Checker("kinshop").check(talks.faithful), "kinshop"),
        (lambda: Checker(time_limit=-1).check(talks.faithful), "seconds"),
        (lambda: triplecheck.read_run(tmp_path / "nowhere"), "nowhere"),
        (lambda: triplecheck.grade(talks.problem + "\n(A) 1\n(B) 2", talks.faithful, "F"), "F"),
    ]:
        with pytest.raises(TriplecheckError, match=cause):
            call()


def test_limits_reach_the_checker(talks):
    assert Checker(set_limit="input_bytes=10").check(talks.faithful).diagnostics[0].code == "limit-input"


def count_to(number):
    return triplecheck.check(f"ask {number} + 1").answer


def test_threads_forks_and_pickles_get_their_own_answers(talks):
    expected = [str(number + 1) for number in range(12)]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(count_to, range(12))) == expected
    with multiprocessing.get_context("fork" if hasattr(os, "fork") else None).Pool(2) as forks:
        assert forks.map(count_to, range(12)) == expected
    assert "<iframe" in pickle.loads(pickle.dumps(triplecheck.check(talks.faithful)))._repr_html_()


def test_a_notebook_gets_one_sandboxed_page(talks):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.append((tag, dict(attributes)))

    graph = talks.faithful + '\n# "></iframe><script>alert(1)</script>'
    for result in (triplecheck.check(graph), triplecheck.solve(talks.problem, scripted(graph))):
        found = []
        Tags().feed(result._repr_html_())
        [(tag, attributes)] = found
        assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
        assert "Omar" in attributes["srcdoc"]


def test_validate_takes_a_file_or_triples(examples):
    assert triplecheck.validate(examples / "staff", examples / "staff/triples.csv").errors == 5
    triples = [("Ann", "is_a", "person"), {"subject": "Ann", "predicate": "birth_year", "object": "soon"}]
    errors = [
        found for found in triplecheck.validate(examples / "staff", triples).violations if found.severity == "error"
    ]
    assert [(found.code, found.lines) for found in errors] == [("bad-value", [2])]


def test_verify_gives_the_right_value_for_a_wrong_claim(tmp_path):
    (tmp_path / "pack.toml").write_text("""
        format = 2
        name = "bags"
        fact.weight = { of = "bag", values = "0..150" }
        value.fee = { of = "bag", values = "$0..$500" }
        clause = [{ id = "4", text = "A bag over 70 lb costs $200.", if = "weight > 70", then = "fee = $200", else = "fee = $35" }]
    """)
    question, answer = "My trunk has a weight of 72 lb. What is its fee?", "The fee for your trunk is $35."
    facts, claims = "s1: (trunk, weight, 72)\ns2: nothing", "a1: trunk.fee = $35"
    written = triplecheck.verify(tmp_path, question, answer, graph=f"{facts}\n{claims}")
    translated = triplecheck.verify(tmp_path, question, answer, scripted(f"```\n{facts}\n```", f"```\n{claims}\n```"))
    for result in (written, translated):
        assert (result.status, result.claims[0].clauses[0].clause) == ("rejected", "4")
        assert "200" in result.claims[0].right_value.value
