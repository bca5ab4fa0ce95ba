"""A reward function for TRL's trainers."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from . import Checker, Problem

Completion = str | Sequence[Mapping[str, Any]]


@dataclass
class ProofReward:
    """Pays 1 for a graph that proves the expected answer from the problem's text, and 0 for any other.

    The data set needs the problem and its answer in the named columns, and `triplecheck.prompt(problem)` as `prompt`.
    `partial` pays for a graph that proves nothing, by its status: `{"open": 0.1}` gives a weak model a slope to climb.
    """

    checker: Checker = field(default_factory=Checker)
    problem_column: str = "problem"
    answer_column: str = "answer"
    partial: Mapping[str, float] = field(default_factory=dict)

    # TRL logs a reward under this name.
    __name__ = "proof_reward"

    def __call__(self, completions: Sequence[Completion], **columns: Any) -> list[float]:
        for column in (self.problem_column, self.answer_column):
            if column not in columns:
                raise KeyError(f"the data set has no column {column!r}; it has {', '.join(columns)}")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(self._pay, completions, columns[self.problem_column], columns[self.answer_column]))

    def _pay(self, completion: Completion, problem: Problem, expected: object) -> float:
        reply = completion if isinstance(completion, str) else completion[-1].get("content") or ""
        solution = self.checker.grade(problem, reply, expected)
        if solution.verdict and solution.verdict.answer is None:
            return self.partial.get(solution.verdict.status, 0.0)
        return float(solution.stands_on_text and bool(solution.correct))
