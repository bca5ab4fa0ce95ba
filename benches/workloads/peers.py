"""Solves a puzzle with CP-SAT or clingo, on one thread, through their Python libraries."""

import time

import clingo
from ortools.sat.python import cp_model

from .puzzles import Puzzle

# The seconds taken, and whether there is a solution; none at the time limit.
Result = tuple[float, bool | None]


def cp_sat(puzzle: Puzzle, limit: float) -> Result:
    """Building the model is Python's work, and is not timed."""
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    puzzle.build(model)
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = limit
    start = time.perf_counter()
    status = solver.solve(model)
    return time.perf_counter() - start, None if status == cp_model.UNKNOWN else status != cp_model.INFEASIBLE


def answer_sets(puzzle: Puzzle, limit: float) -> Result:
    start = time.perf_counter()
    control = clingo.Control()
    control.add(puzzle.program)
    control.ground()
    with control.solve(async_=True) as search:
        if not search.wait(max(0, limit - (time.perf_counter() - start))):
            search.cancel()
        found = search.get().satisfiable
    return time.perf_counter() - start, found
