"""A metric for DSPy, with the checker's feedback for optimisers such as GEPA."""

from dataclasses import dataclass, field

import dspy

from . import Checker, Solution


@dataclass
class ProofMetric:
    """Scores 1 for a graph that proves the example's answer from its problem's text, and says why any other does not.

    The fields name the example's problem and answer, and the prediction's graph, which may be a raw reply.
    """

    checker: Checker = field(default_factory=Checker)
    problem_field: str = "problem"
    answer_field: str = "answer"
    graph_field: str = "graph"

    def __call__(
        self,
        gold: dspy.Example,
        pred: dspy.Prediction,
        trace: object = None,
        pred_name: str | None = None,
        pred_trace: object = None,
    ) -> dspy.Prediction | bool:
        expected = gold[self.answer_field]
        solution = self.checker.grade(gold[self.problem_field], pred[self.graph_field] or "", expected)
        is_good = solution.stands_on_text and bool(solution.correct)
        # Bootstrapping keeps a demonstration if the result is true, which any prediction is.
        if trace is not None and pred_name is None:
            return is_good
        return dspy.Prediction(score=float(is_good), feedback=_feedback(solution, expected))


def _feedback(solution: Solution, expected: object) -> str:
    if solution.answer is None:
        findings = solution.rounds[0].feedback if solution.rounds else None
        return findings or "The reply gives no graph that proves an answer."
    remarks = [
        f"The graph proves {solution.answer}" + ("." if solution.correct else f", but the answer is {expected}.")
    ]
    if solution.verdict:
        remarks += [f"In doubt: {doubt.text}" for doubt in solution.verdict.doubts]
        remarks += [] if solution.correct else [reason.text for reason in solution.verdict.reasons]
    return "\n".join(remarks)
