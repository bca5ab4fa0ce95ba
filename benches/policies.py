#!/usr/bin/env python3
"""Measures `pack draft` and `verify` with a model, on a policy whose cases the model never sees while it drafts.

    benches/policies.py BINARY --out FOLDER [--steps draft cases answers] -- --model PROVIDER/NAME ...

`draft` writes a pack from benches/policy/hall.txt. `cases` solves each question of hall.jsonl with that pack, and
compares the `value`; where that is null, a fact is missing and the question must stay open. `answers` verifies each
question's `right` and `wrong` answer. The policy, the cases and their keys are model-written and model-labelled.
The same command again resumes. It exits with 1 if a case fails, a wrong answer is approved, or under 80% of right ones are.
"""

import argparse
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]

POLICY = Path(__file__).parent / "policy"
LEAST_APPROVED = 0.8


@dataclass(frozen=True)
class Run:
    binary: str
    out: Path
    pack: Path
    jobs: int
    flags: list[str]

    def result(self, name: str, arguments: list[str]) -> Record:
        stored = self.out / f"{name}.json"
        if not stored.exists():
            command = [self.binary, *arguments, "--json", *self.flags]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode not in [0, 1] or not done.stdout:
                sys.exit(f"{name}: {done.stderr}")
            stored.write_text(done.stdout, encoding="utf-8")
        result: Record = json.loads(stored.read_bytes())
        return result

    def results(self, calls: dict[str, list[str]]) -> dict[str, Record]:
        """Shuffled, so that a model with one context for all cannot tell an answer's key from its place."""
        names = random.Random(0).sample(list(calls), len(calls))
        with ThreadPoolExecutor(self.jobs) as pool:
            found = pool.map(lambda name: self.result(name, [*calls[name], "--pack", str(self.pack)]), names)
            return dict(zip(names, found, strict=True))


def spend(results: list[Record]) -> str:
    usages = [call["reply"]["usage"] for result in results for call in result["calls"]]
    read, written = (sum(usage[field] for usage in usages) for field in ["input_tokens", "output_tokens"])
    return f"{len(usages)} calls, {read:,} tokens in, {written:,} out"


def draft(run: Run, _: list[Record]) -> bool:
    result = run.result("draft", ["pack", "draft", str(POLICY / "hall.txt"), "--out", str(run.pack)])
    print(f"draft: {result['tests_passed']} of its {result['tests']} tests pass; {spend([result])}")
    for finding in [*result["errors"], *result["warnings"]]:
        print(f"  {finding}")
    for sentence in result["uncovered"]:
        print(f"  not covered: {sentence['text']}")
    return not result["errors"]


def solve_cases(run: Run, cases: list[Record]) -> bool:
    calls = {f"case-{at}": ["solve", case["question"], "--strict", "--quiet"] for at, case in enumerate(cases)}
    solutions, passed = run.results(calls), 0
    for name, case in zip(calls, cases, strict=True):
        solution = solutions[name]
        is_open = bool(solution["rounds"]) and solution["rounds"][-1]["verdict"]["status"] == "open"
        if solution["answer"] == case["value"] and (case["value"] is not None or is_open):
            passed += 1
        else:
            print(f"  {name}: expected {case['value']}, got {solution['answer']} ({solution['status']})")
    print(f"cases: {passed} of {len(cases)} pass; {spend(list(solutions.values()))}")
    return passed == len(cases)


def verify_answers(run: Run, cases: list[Record]) -> bool:
    calls = {
        f"{key}-{at}": ["verify", "--question", case["question"], "--answer", case[key]]
        for key in ["right", "wrong"]
        for at, case in enumerate(cases)
    }
    results, approved = run.results(calls), {}
    for key in ["right", "wrong"]:
        statuses = [results[f"{key}-{at}"]["status"] for at in range(len(cases))]
        approved[key] = statuses.count("approved")
        print(f"{key} answers: " + ", ".join(f"{statuses.count(each)} {each}" for each in sorted(set(statuses))))
        for at, status in enumerate(statuses):
            if (status == "approved") != (key == "right"):
                print(f"  {key}-{at} is {status}: {cases[at][key]}")
    print(f"answers: {spend(list(results.values()))}")
    return approved["wrong"] == 0 and approved["right"] >= LEAST_APPROVED * len(cases)


STEPS = {"draft": draft, "cases": solve_cases, "answers": verify_answers}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--steps", nargs="+", choices=list(STEPS), default=list(STEPS))
    parser.add_argument("--jobs", type=int, default=4, help="how many questions are with the model at once")
    divide = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:divide])

    arguments.out.mkdir(parents=True, exist_ok=True)
    run = Run(arguments.binary, arguments.out, arguments.out / "hall", arguments.jobs, sys.argv[divide + 1 :])
    cases = [json.loads(line) for line in (POLICY / "hall.jsonl").read_text(encoding="utf-8").splitlines()]
    outcomes = [STEPS[step](run, cases) for step in arguments.steps]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
