#!/usr/bin/env python3
"""Measures what feedback is worth: a model goes on from faulty graphs under each kind of it.

    benches/feedback.py BINARY --cases FILE --out FOLDER [--arms full bare self] -- --model PROVIDER/NAME ...

Each case is a line of JSON with `id`, `problem`, a faithful `graph` and its `answer`. One seeded fault is injected into
each of a sample: half leave no proof, and half prove a wrong answer. The same command again resumes, and the table
covers every arm that the folder holds. docs/results.md describes the method.
"""

import argparse
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from faults import Checker, changed_numbers, dropped_lines, reversed_rules, swapped_names

Record = dict[str, Any]

ARMS = {"full": "the checker's findings", "bare": 'a bare "wrong"', "self": "a request to check it itself"}
OUTCOMES = ["wrong proof", "no proof"]
TRIES_FOR_A_CASE = 12


def with_fault(case: Record, outcome: str, checker: Checker, chance: random.Random) -> Record | None:
    """The case with a fault that has this outcome. The text is not consulted, so no warning bears on the choice."""
    lines = case["graph"].splitlines()
    graphs = []
    for inject in [dropped_lines, changed_numbers, swapped_names, reversed_rules]:
        faulty = sorted({"\n".join(changed) for changed in inject(lines)})
        graphs += chance.sample(faulty, min(len(faulty), TRIES_FOR_A_CASE))
    chance.shuffle(graphs)
    original, *verdicts = checker.verdicts([case["graph"], *graphs])
    if original["answer"] != case["answer"]:
        return None
    for graph, verdict in zip(graphs, verdicts, strict=True):
        is_wrong = verdict["answer"] not in [None, case["answer"]]
        if is_wrong if outcome == "wrong proof" else verdict["status"] in ["open", "conflict"]:
            return {**case, "graph": graph, "outcome": outcome}
    return None


def sample(cases: list[Record], count: int, checker: Checker, seed: int) -> list[Record]:
    chance = random.Random(seed)
    unused = chance.sample(cases, len(cases))
    chosen: list[Record] = []
    for outcome, total in zip(OUTCOMES, [count // 2, count], strict=True):
        for case in list(unused):
            if len(chosen) < total and (faulty := with_fault(case, outcome, checker, chance)):
                chosen.append(faulty)
                unused.remove(case)
        if len(chosen) < total:
            sys.exit(f"the cases give too few faults of the kind '{outcome}'; lower --count")
    return chance.sample(chosen, count)


def go_on(binary: Path, fault: Record, arm: str, result: Path, flags: list[str]) -> None:
    if result.exists():
        return
    graph = result.with_suffix(".graph")
    graph.write_text(fault["graph"], encoding="utf-8")
    problem = fault["problem"] if isinstance(fault["problem"], str) else json.dumps(fault["problem"])
    command = [str(binary), "solve", "-", "--start", str(graph), "--feedback", arm, "--strict", "--json", "--quiet"]
    done = subprocess.run([*command, *flags], input=problem, capture_output=True, text=True, check=False)
    if done.returncode not in [0, 1] or not done.stdout:
        sys.exit(f"{fault['id']}: {done.stderr}")
    result.write_text(done.stdout, encoding="utf-8")


def row(results: list[tuple[Record, Record]]) -> list[int]:
    right = [solution for fault, solution in results if solution["answer"] == fault["answer"]]
    wrong = [solution for fault, solution in results if solution["answer"] not in [None, fault["answer"]]]
    usages = [call["reply"]["usage"] for _, solution in results for call in solution["calls"]]
    tokens = [sum(usage[field] for usage in usages) for field in ["input_tokens", "output_tokens"]]
    proved_wrong = sum(solution["status"] == "proved" for solution in wrong)
    return [len(results), len(right), len(wrong), proved_wrong, len(usages), *tokens]


def print_table(faults: list[Record], out: Path) -> None:
    print("| The model hears | Fault | Graphs | Right | Wrong | Wrong and `proved` | Calls | Tokens in | Tokens out |")
    print("| --- | --- |" + " ---: |" * 7)
    for arm, heard in ARMS.items():
        paths = [out / arm / f"{index}.json" for index in range(len(faults))]
        if not all(path.exists() for path in paths):
            continue
        results = [(fault, json.loads(path.read_bytes())) for fault, path in zip(faults, paths, strict=True)]
        for outcome in [*OUTCOMES, "all"]:
            cells = row([result for result in results if outcome in [result[0]["outcome"], "all"]])
            print(f"| {heard} | {outcome} | " + " | ".join(f"{cell:,}" for cell in cells) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--cases", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--arms", nargs="*", choices=list(ARMS), default=list(ARMS), help="none only prints the table")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=4, help="how many graphs are with the model at once")
    divide = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, flags = parser.parse_args(sys.argv[1:divide]), sys.argv[divide + 1 :]

    stored = arguments.out / f"faults-{arguments.count}-{arguments.seed}" / "faults.json"
    if not stored.exists():
        cases = [json.loads(line) for line in arguments.cases.read_text(encoding="utf-8").splitlines() if line.strip()]
        chosen = sample(cases, arguments.count, Checker(arguments.binary), arguments.seed)
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_text(json.dumps(chosen), encoding="utf-8")
    faults = json.loads(stored.read_bytes())
    for arm in arguments.arms:
        folder = stored.parent / arm
        folder.mkdir(exist_ok=True)
        with ThreadPoolExecutor(arguments.jobs) as pool:
            runs = [
                pool.submit(go_on, arguments.binary, fault, arm, folder / f"{index}.json", flags)
                for index, fault in enumerate(faults)
            ]
            for run in runs:
                run.result()
    print_table(faults, stored.parent)


if __name__ == "__main__":
    main()
