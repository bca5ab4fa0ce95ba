"""Turns verdicts into training rewards, through one checker process that stays open.

usage: python examples/reward.py [PATH_TO_TRIPLECHECK]
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Verdict = dict[str, Any]

# A graph that parses earns a little, so that a model which proves nothing yet still has a slope to climb.
PARTIAL_CREDIT = {"open": 0.2, "conflict": 0.1, "consistent": 0.1}


class Checker:
    def __init__(self, program: str = "triplecheck", jobs: int = 2) -> None:
        command = [program, "check", "--batch", "-", "--jobs", str(jobs)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def check(self, graphs: Sequence[str]) -> list[Verdict]:
        """One verdict for each graph, in order."""
        assert self.process.stdout
        # Writing on another thread keeps a large group from filling both pipes.
        with ThreadPoolExecutor(1) as writer:
            writer.submit(self._send, graphs)
            return [json.loads(self.process.stdout.readline()) for _ in graphs]

    def _send(self, graphs: Sequence[str]) -> None:
        assert self.process.stdin
        for index, graph in enumerate(graphs):
            self.process.stdin.write(json.dumps({"id": index, "graph": graph}) + "\n")
        self.process.stdin.flush()

    def close(self) -> None:
        self.process.communicate()


def reward(verdict: Verdict, expected: str) -> float:
    if verdict["status"] in ("proved", "assumed"):
        return 1.0 if verdict["answer"].lower() == expected.lower() else 0.0
    return PARTIAL_CREDIT.get(verdict["status"], 0.0)


def main() -> None:
    start = "([Ines, Omar], is_a, speaker)\n(each speaker, slot, one of 1..2)\n"
    samples = [
        start + "Omar.slot < Ines.slot\nask Ines.slot",
        start + "Omar.slot > Ines.slot\nask Ines.slot",
        start + "ask Ines.slot",
        "Ines speaks second.",
    ]
    checker = Checker(sys.argv[1]) if len(sys.argv) > 1 else Checker()
    for step in range(2):
        rewards = [reward(verdict, expected="2") for verdict in checker.check(samples)]
        print(f"step {step}: {rewards}")
        assert rewards == [1.0, 0.0, 0.2, 0.0]
    checker.close()


if __name__ == "__main__":
    main()
