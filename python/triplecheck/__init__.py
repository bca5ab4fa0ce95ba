"""Makes a language model's reasoning checkable. docs/python.md is the manual."""

from ._checker import Checker, Model, Problem, read_run, validate, verify
from ._process import TriplecheckError
from .results import Difference, Explanation, Reply, Solution, Validation, Verdict, Verification

_built_in = Checker()
check = _built_in.check
diff = _built_in.diff
explain = _built_in.explain
grade = _built_in.grade
graph_in = _built_in.graph_in
guide = _built_in.guide
prompt = _built_in.prompt
score = _built_in.score
solve = _built_in.solve

__all__ = [
    "Checker",
    "Difference",
    "Explanation",
    "Model",
    "Problem",
    "Reply",
    "Solution",
    "TriplecheckError",
    "Validation",
    "Verdict",
    "Verification",
    "check",
    "diff",
    "explain",
    "grade",
    "graph_in",
    "guide",
    "prompt",
    "read_run",
    "score",
    "solve",
    "validate",
    "verify",
]
