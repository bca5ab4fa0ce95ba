"""A solver, a tool and a scorer for Inspect AI, which finds them as `triplecheck/reason`, `/check` and `/proof`."""

import functools
from typing import Any

import anyio.from_thread
import anyio.to_thread
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, tool

from . import Checker, Problem, Reply, Solution
from .results import Usage

_STORE_KEY = "triplecheck"
_MESSAGES: dict[str, type[ChatMessageSystem | ChatMessageUser | ChatMessageAssistant]] = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}


def _problem(state: TaskState) -> Problem:
    """The input, with any choices in the order that the target's letters mean."""
    choices = sorted(state.choices, key=lambda choice: choice.original_position)
    return "\n".join([state.input_text, *(f"({chr(65 + at)}) {choice.value}" for at, choice in enumerate(choices))])


@solver
def reason(packs: str | list[str] | None = None, rounds: int = 5, strict: bool = False, **options: Any) -> Solver:
    """Has the task's model write a graph, and revise it until the checker proves an answer.

    The output's completion is the answer, and the store has the solution under `triplecheck`.
    `options` are further flags of `triplecheck solve`.
    """
    checker = Checker(packs or ())

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        async def ask(messages: list[dict[str, str]]) -> Reply:
            chat: list[ChatMessage] = [_MESSAGES[message["role"]](content=message["content"]) for message in messages]
            output = state.output = await get_model().generate(chat)
            state.messages = [*chat, output.message]
            spent = output.usage
            usage = Usage(input_tokens=spent.input_tokens, output_tokens=spent.output_tokens) if spent else Usage()
            return Reply(text=output.completion, cut_off=output.stop_reason not in ("stop", "unknown"), usage=usage)

        def model(messages: list[dict[str, str]]) -> Reply:
            return anyio.from_thread.run(ask, messages)

        work = functools.partial(checker.solve, _problem(state), model, rounds=rounds, strict=strict, **options)
        solution = await anyio.to_thread.run_sync(work)
        state.store.set(_STORE_KEY, solution.model_dump(mode="json", exclude={"calls": True}))
        state.output.completion = solution.answer or ""
        return state

    return solve


@tool
def check(packs: str | list[str] | None = None) -> Tool:
    """The checker, for a model that has `triplecheck.guide()` in its prompt."""
    checker = Checker(packs or ())

    async def execute(graph: str) -> str:
        """Checks a graph of triples, and answers its question or names the lines at fault.

        Args:
            graph: One statement a line, ending with an `ask`.

        Returns:
            The verdict as JSON.
        """
        verdict = await anyio.to_thread.run_sync(checker.check, graph)
        return verdict.model_dump_json(exclude_defaults=True)

    return execute


@scorer(metrics={name: [accuracy(), stderr()] for name in ("right", "proved", "proved_and_right")})
def proof(packs: str | list[str] | None = None) -> Scorer:
    """Scores whether the answer is right, and whether a proof of it stands on the text.

    It takes the solution of `reason`. After any other solver, it checks the graph in the completion.
    """
    checker = Checker(packs or ())

    def judge(state: TaskState, expected: list[str]) -> Solution:
        stored = state.store.get(_STORE_KEY)
        if stored is None:
            return checker.grade(_problem(state), state.output.completion, expected)
        return checker.score(_problem(state), Solution(**stored, calls=[]), expected)

    async def score(state: TaskState, target: Target) -> Score:
        solution = await anyio.to_thread.run_sync(judge, state, list(target))
        right = NOANSWER if solution.answer is None else CORRECT if solution.correct else INCORRECT
        proved = solution.stands_on_text
        verdict = solution.verdict
        remarks = [*verdict.reasons, *verdict.doubts] if verdict else []
        findings = [finding.message for finding in verdict.diagnostics] if verdict else []
        return Score(
            value={"right": right, "proved": proved, "proved_and_right": proved and right == CORRECT},
            answer=solution.answer,
            explanation="\n".join([remark.text for remark in remarks] + findings),
            metadata={"status": solution.status},
        )

    return score
