#!/usr/bin/env python3
"""Injects faults into faithful graphs, and counts how many of the wrong proofs triplecheck warns of.

    benches/faults.py BINARY --cases FOLDER --data FOLDER

The cases are `ar-lsat-dev.jsonl` and `aiw-kinship.jsonl`, each line with `id`, `graph` and `answer`. The data are
`ar-lsat/AR_DevelopmentData.json` and `aiw/prompts.json`, as published. docs/results.md describes the method.
"""

import argparse
import functools
import json
import math
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Verdict = dict[str, Any]
Lines = list[str]

LEAST_NOTICED = 0.8
MOST_FALSE_ALARMS = 0.1
LABEL = re.compile(r"s(\d+): *")
NAME = r'(?:"[^"]*"|\b[A-Za-z]\w*)'
NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
ORDINALS = ["zeroth", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]


@dataclass(frozen=True)
class Case:
    source: str
    name: str
    text: str
    graph: str
    answer: str


@dataclass(frozen=True)
class Fault:
    case: Case
    kind: str
    graph: str


class Checker:
    def __init__(self, binary: Path) -> None:
        self.binary = binary

    def run(self, *arguments: str, text: str) -> str:
        done = subprocess.run([self.binary, *arguments], input=text, capture_output=True, text=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stderr)
        return done.stdout

    def sentences(self, text: str) -> list[str]:
        return re.findall(r"(?m)^s\d+: (.*)", self.run("sentences", "-", text=text))

    def verdicts(self, graphs: list[str]) -> list[Verdict]:
        return self.batch([{"graph": graph} for graph in graphs], "--brief")

    def warnings(self, pairs: list[tuple[str, str]]) -> list[set[tuple[str, str]]]:
        """The codes and messages of the warnings on each graph, checked against its text."""
        verdicts = self.batch([{"graph": graph, "problem": text} for graph, text in pairs])
        return [
            {(found["code"], found["message"]) for found in verdict["diagnostics"] if found["severity"] == "warning"}
            for verdict in verdicts
        ]

    def batch(self, items: list[dict[str, str]], *flags: str) -> list[Verdict]:
        lines = "".join(json.dumps({"id": index, **item}) + "\n" for index, item in enumerate(items))
        return [json.loads(line) for line in self.run("check", "--batch", "-", *flags, text=lines).splitlines()]


def read_texts(data: Path) -> dict[str, str]:
    texts = {}
    for passage in json.loads((data / "ar-lsat/AR_DevelopmentData.json").read_text(encoding="utf-8")):
        for question in passage["questions"]:
            options = [f"({letter}) {option}" for letter, option in zip("ABCDE", question["options"], strict=False)]
            texts[question["id"]] = "\n".join([passage["passage"], "", question["question"], *options])
    for prompt in json.loads((data / "aiw/prompts.json").read_text(encoding="utf-8")):
        turns = prompt["prompt"]
        texts[f"aiw-{prompt['id']}"] = turns if isinstance(turns, str) else turns[0]
    return texts


def read_cases(folder: Path, sets: list[str], data: Path, checker: Checker) -> Iterator[Case]:
    texts = read_texts(data)
    for source in sets:
        for line in (folder / f"{source}.jsonl").read_text(encoding="utf-8").splitlines():
            case = json.loads(line)
            text = texts[case["id"].removesuffix("-variant")]
            if case["answer"] is not None:
                yield Case(source, case["id"], text, realign(case["graph"], checker.sentences(text)), case["answer"])


def tokens(text: str) -> set[str]:
    words = re.findall(r"[a-z]+|\d+", text.lower())
    numbers = {word: str(value) for series in [NUMBER_WORDS, ORDINALS] for value, word in enumerate(series)}
    return {numbers.get(word, word.removesuffix("s")[:5]) for word in words}


def realign(graph: str, sentences: list[str]) -> str:
    """Relabels lines by word overlap, keeping the order of their old labels, which number sentences loosely."""
    lines = graph.splitlines()
    labelled = sorted((int(found[1]), index) for index, line in enumerate(lines) if (found := LABEL.match(line)))
    asking = max((index for index, sentence in enumerate(sentences) if "?" in sentence), default=len(sentences) - 1)
    words = [tokens(sentence) for sentence in sentences[: asking + 1]]
    spread = Counter(word for sentence in words for word in sentence)

    @functools.cache
    def best(done: int, previous: int) -> tuple[float, tuple[int, ...]]:
        if done == len(labelled):
            return 0.0, ()
        label, index = labelled[done]
        own = tokens(LABEL.sub("", lines[index], count=1)) - {"a", "i", "in", "of", "ha", "and"}
        step = label - (labelled[done - 1][0] if done else 1)
        choices = []
        for target in range(previous, len(words)):
            overlap = sum(math.log(1 + len(words) / spread[word]) for word in own & words[target])
            # The old labels are mostly right about which lines belong together, and about what follows what.
            drift = 0.0 if target - previous == step else 3.0 if step == 0 or target == previous else 1.0
            score, rest = best(done + 1, target)
            choices.append((overlap - drift - (3.0 if label <= target == asking else 0.0) + score, (target, *rest)))
        return max(choices, key=lambda choice: choice[0])

    # `drop` and `ask replaces` must go on naming just the lines that they did.
    quoted = {label for line in lines if re.match("drop|ask replaces", line) for label in re.findall(r"s(\d+)", line)}
    for (label, index), target in zip(labelled, best(0, 0)[1], strict=True):
        kept = f", r{label}" if str(label) in quoted else ""
        lines[index] = LABEL.sub(f"s{target + 1}{kept}: ", lines[index], count=1)
    return "\n".join(
        re.sub(r"\bs(\d+)", r"r\1", line) if re.match("drop|ask replaces", line) else line for line in lines
    )


def statements(lines: Lines) -> Iterator[tuple[int, str, str]]:
    """The index, label and body of each line that states or supposes something."""
    for index, line in enumerate(lines):
        if found := re.fullmatch(r"(s\d+(?:, r\d+)?: |assume )(.*)", line):
            yield index, found[1], found[2]


def replaced(lines: Lines, index: int, line: str) -> Lines:
    return [*lines[:index], line, *lines[index + 1 :]]


def substitutions(lines: Lines, pattern: str, change: Callable[[str], list[str]]) -> Iterator[Lines]:
    for index, label, body in statements(lines):
        for found in re.finditer(pattern, body):
            for new in change(found[0]):
                yield replaced(lines, index, label + body[: found.start()] + new + body[found.end() :])


def dropped_lines(lines: Lines) -> Iterator[Lines]:
    return (lines[:index] + lines[index + 1 :] for index, _, _ in statements(lines))


def changed_numbers(lines: Lines) -> Iterator[Lines]:
    return substitutions(lines, r"\b\d+\b", lambda old: [str(new) for new in [int(old) - 1, int(old) + 1] if new >= 0])


def swapped_names(lines: Lines) -> Iterator[Lines]:
    """Puts another member of the same list, or another person of a family, in a name's place."""
    graph = "\n".join(lines)
    lists = re.findall(r"\(\[([^\]]*)\], is_a|of \[([^\]]*)\]", graph)
    groups = [re.findall(NAME, first or second) for first, second in lists]
    if "use kinship" in graph:
        groups.append(re.findall(r"\b[A-Z]\w+", graph))

    def fellows(old: str) -> list[str]:
        return sorted({name for group in groups if old in group for name in group} - {old})

    return substitutions(lines, rf"(?<![.\w]){NAME}", fellows)


def reversed_rules(lines: Lines) -> Iterator[Lines]:
    """Turns round an order, a bound, a condition or a family edge, or adds or removes a `not`."""
    pairs = [("before", "after"), ("<", ">"), ("<=", ">="), ("at least", "at most")]
    opposite = {old: new for pair in pairs for old, new in [pair, pair[::-1]]}
    yield from substitutions(lines, r"before|after|[<>]=?|at (?:least|most)(?= \d)", lambda old: [opposite[old]])
    yield from substitutions(lines, r"\bnot ", lambda _: [""])
    for index, label, body in statements(lines):
        if (rule := re.fullmatch(r"if (.*) then (.*)", body)) and " else " not in body:
            yield replaced(lines, index, f"{label}if {rule[2]} then {rule[1]}")
        elif (edge := re.fullmatch(rf"\(({NAME}), (\w+), ({NAME}|\d+)\)", body)) and edge[2] not in ["is", "is_a"]:
            is_family = "use kinship" in lines
            yield replaced(lines, index, label + (f"({edge[3]}, {edge[2]}, {edge[1]})" if is_family else f"not {body}"))


def wrong_asks(lines: Lines) -> Iterator[Lines]:
    """Asks with another modality or extreme, for another relative, or about someone else."""
    index, ask = next((index, line) for index, line in enumerate(lines) if line.startswith("ask "))
    forms = [f"ask {verb} be {truth}" for verb in ["could", "must"] for truth in ["true", "false"]]
    others: list[str] = []
    if re.match("ask (could be|must be|determines|replaces)", ask):
        others += [form + ending for form in forms for ending in ["", " except"]]
    nouns = ["brothers", "sisters", "siblings", "cousins", "nieces"]
    for choices in [["min(", "max("], ["could(", "must(", "cannot("], nouns, [".brother,", ".sister,", ","]]:
        if old := next((choice for choice in choices if choice in ask and choice != ","), None):
            others += [ask.replace(old, new, 1) for new in choices]
    return (replaced(lines, index, other) for other in others if other != ask)


KINDS = {
    "dropped line": dropped_lines,
    "changed number": changed_numbers,
    "swapped name": swapped_names,
    "reversed rule": reversed_rules,
    "wrong ask": wrong_asks,
}


def inject(case: Case, per_kind: int, seed: int) -> Iterator[Fault]:
    for kind, make in KINDS.items():
        graphs = sorted({"\n".join(lines) for lines in make(case.graph.splitlines())})
        for graph in random.Random(f"{seed} {case.name} {kind}").sample(graphs, min(per_kind, len(graphs))):
            yield Fault(case, kind, graph)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--cases", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", default=["ar-lsat-dev", "aiw-kinship"], help="the case files to use")
    parser.add_argument("--per-kind", type=int, default=1, help="faults of each kind for each graph (default: 1)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list each false alarm and each fault that got through")
    arguments = parser.parse_args()
    checker = Checker(arguments.binary)

    cases = list(read_cases(arguments.cases, arguments.sets, arguments.data, checker))
    for case, verdict in zip(cases, checker.verdicts([case.graph for case in cases]), strict=True):
        if verdict["answer"] != case.answer:
            sys.exit(f"{case.name} does not give its answer before any fault is injected")
    alarms = dict(zip(cases, checker.warnings([(case.graph, case.text) for case in cases]), strict=True))

    faults = [fault for case in cases for fault in inject(case, arguments.per_kind, arguments.seed)]
    answers = [verdict["answer"] for verdict in checker.verdicts([fault.graph for fault in faults])]
    wrong = [fault for fault, answer in zip(faults, answers, strict=True) if answer not in [None, fault.case.answer]]
    warned_of = dict(zip(wrong, checker.warnings([(fault.graph, fault.case.text) for fault in wrong]), strict=True))

    tally: Counter[tuple[str, str]] = Counter()
    for fault, answer in zip(faults, answers, strict=True):
        if answer == fault.case.answer:
            outcome = "harmless"
        elif answer is None:
            outcome = "no proof"
        else:
            # A warning that the faithful graph gets too exposes nothing.
            outcome = "warned" if warned_of[fault] - alarms[fault.case] else "missed"
        tally.update([(fault.kind, outcome), ("all", outcome)])
        if arguments.verbose and outcome == "missed":
            before, after = set(fault.case.graph.splitlines()), set(fault.graph.splitlines())
            print("missed:", fault.case.name, fault.kind, before - after, after - before, file=sys.stderr)
    for case, warnings in alarms.items():
        for warning in sorted(warnings) if arguments.verbose else []:
            print("false alarm:", case.name, *warning, file=sys.stderr)

    print("| Fault | Injected | Change the answer | No proof | Wrong proof, warned | Missed | Wrong proofs noticed |")
    print("| --- |" + " ---: |" * 6)
    noticed = {}
    for kind in [*KINDS, "all"]:
        counts = [tally[kind, outcome] for outcome in ["no proof", "warned", "missed"]]
        noticed[kind] = counts[1] / max(counts[1] + counts[2], 1)
        cells = [kind, sum(counts) + tally[kind, "harmless"], sum(counts), *counts, f"{noticed[kind]:.1%}"]
        print("| " + " | ".join(map(str, cells)) + " |")

    print("\n| Faithful graphs | Number | Warned | Rate |\n| --- | ---: | ---: | ---: |")
    for source in [*sorted({case.source for case in cases}), "all"]:
        warned = [bool(alarms[case]) for case in cases if source in [case.source, "all"]]
        print(f"| {source} | {len(warned)} | {sum(warned)} | {sum(warned) / len(warned):.1%} |")
    false_alarms = sum(map(bool, alarms.values())) / len(cases)
    return 0 if noticed["all"] >= LEAST_NOTICED and false_alarms <= MOST_FALSE_ALARMS else 1


if __name__ == "__main__":
    sys.exit(main())
