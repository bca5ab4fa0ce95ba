"""The calls."""

import functools
import json
import os
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._process import Json, Process, TriplecheckError, run
from .results import Difference, Explanation, Reply, Solution, Validation, Verdict, Verification

if TYPE_CHECKING:
    import pandas

Path = str | os.PathLike[str]
Messages = list[dict[str, str]]
#: Text, or a mapping with `passage`, `question`, `options` and `documents`.
Problem = str | Mapping[str, Any]
#: `PROVIDER/NAME`, a function from chat messages to the reply, or None for the configured model.
Model = str | Callable[[Messages], str | Reply] | None
Triples = Path | Iterable[Sequence[object] | Mapping[str, object]]


def _flags(options: Mapping[str, object]) -> list[str]:
    """`rounds=3, strict=True` as `--rounds=3 --strict`. A list repeats its flag."""
    flags = []
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                flags.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    return flags


def _plain(problem: Problem | None) -> str | Json | None:
    return dict(problem) if isinstance(problem, Mapping) else problem


def _ask(model: Callable[[Messages], object], request: Json) -> Json:
    reply = model(request["messages"])
    if not isinstance(reply, str | Reply):
        raise TypeError(f"the model must return a string or a triplecheck.Reply, not {type(reply).__name__}")
    return {"text": reply} if isinstance(reply, str) else reply.model_dump()


def _close(processes: list[Process]) -> None:
    while processes:
        processes.pop().close()


class Checker:
    """Checks with some packs and limits. Threads may share one, and it may be pickled.

    `packs` are names or folders. They are read once, so make a new checker after you edit one.
    `limits` are `time_limit` in seconds, `memory_limit` in MB, and `set_limit` as on the command line.
    """

    def __init__(self, packs: Path | Iterable[Path] = (), **limits: object) -> None:
        packs = [packs] if isinstance(packs, str | os.PathLike) else packs
        self.__setstate__((_flags({"pack": [os.fspath(pack) for pack in packs], **limits}), os.getcwd()))

    def __getstate__(self) -> tuple[list[str], str]:
        return self._flags, self._folder

    def __setstate__(self, state: tuple[list[str], str]) -> None:
        self._flags, self._folder = state
        self._idle: list[Process] = []
        weakref.finalize(self, _close, self._idle)

    def _process(self) -> Process:
        while True:
            try:
                process = self._idle.pop()
            except IndexError:
                return Process(self._flags, self._folder)
            if process.is_usable():
                return process
            process.close()

    def _call(self, name: str, model: Model = None, /, **fields: object) -> Any:
        process = self._process()
        try:
            response = process.call({name: fields}, functools.partial(_ask, model) if callable(model) else None)
        except BaseException:
            # It is in the middle of a call.
            process.close()
            raise
        self._idle.append(process)
        if "error" in response:
            raise TriplecheckError(response["error"])
        return response["result"]

    def _call_with(self, name: str, model: Model, options: Mapping[str, object], **fields: object) -> Any:
        flags = _flags({"model": None if callable(model) else model, **options})
        return self._call(name, model, model={"is_yours": callable(model), "flags": flags}, **fields)

    def check(self, graph: str, problem: Problem | None = None, *, brief: bool = False) -> Verdict:
        """Checks a graph. With its problem, the answer is `proved` only if it stands on the problem's text."""
        verdict = Verdict(**self._call("check", graph=graph, problem=_plain(problem), brief=brief))
        verdict.page = functools.partial(self._call, "graph_page", graph=graph, problem=_plain(problem))
        return verdict

    def explain(self, graph: str, triple: str) -> Explanation:
        """Why a triple holds in every world of a graph, or a world where it fails."""
        return Explanation(**self._call("explain", graph=graph, triple=triple))

    def diff(self, first: str, second: str) -> Difference:
        """Whether two graphs allow the same worlds, or a world that tells them apart."""
        return Difference(**self._call("diff", first=first, second=second))

    def guide(self, pack: str | None = None) -> str:
        """The guide to the graph language, or to one pack, as models are taught it."""
        return str(self._call("guide", pack=pack))

    def graph_in(self, reply: str) -> str | None:
        """The final graph of a model's raw reply, without its thinking, drafts and prose."""
        graph: str | None = self._call("graph_in", reply=reply)
        return graph

    def solve(self, problem: Problem, model: Model = None, *, start: str | None = None, **options: object) -> Solution:
        """Has a model write the problem as a graph, and revise it until the checker proves an answer.

        `start` is a first graph. `options` are the flags of `triplecheck solve`, such as `rounds=3` or `strict=True`.
        """
        fields = self._call_with("solve", model, options, problem=_plain(problem), start=start)
        page = functools.partial(self._call, "solution_page", problem=_plain(problem), solution=fields)
        return Solution(**fields, page=page)

    def score(self, problem: Problem, solution: Solution, expected: object) -> Solution:
        """The solution with `correct` filled in, as `eval` would against this key, or this list of keys."""
        answered = {"answer": solution.answer, "status": solution.status}
        correct = self._call("score", problem=_plain(problem), solution=answered, expected=expected)
        return solution.model_copy(update={"correct": correct})

    def prompt(self, problem: Problem) -> Messages:
        """The messages that ask a model for the problem's graph: the guide, and the sentences with their labels."""
        return self.solve(problem, lambda _: "", rounds=1, strict=True).calls[0].request.messages

    def grade(self, problem: Problem, reply: str, expected: object) -> Solution:
        """Judges one reply to `prompt(problem)`. Its first round has the feedback that `solve` would send."""
        return self.score(problem, self.solve(problem, lambda _: reply, rounds=2, strict=True), expected)

    def verify(
        self, question: str, answer: str, model: Model = None, *, graph: str | None = None, **options: object
    ) -> Verification:
        """Checks an answer against this checker's policy pack. With `graph`, the facts and claims, no model is asked."""
        return Verification(**self._call_with("verify", model, options, question=question, answer=answer, graph=graph))

    def validate(self, triples: Triples) -> Validation:
        """Lists every way in which triples break this checker's packs. In a list, the nth triple is on line n."""
        if isinstance(triples, str | os.PathLike):
            source, text = [os.path.abspath(triples)], ""
        else:
            rows = (dict(triple) if isinstance(triple, Mapping) else list(triple) for triple in triples)
            source, text = ["--format=jsonl", "-"], "\n".join(json.dumps(row, default=str) for row in rows)
        return Validation.model_validate_json(run(["validate", "--json", *self._flags, *source], text, self._folder))


def verify(pack: Path, question: str, answer: str, model: Model = None, **options: Any) -> Verification:
    """`Checker(pack).verify(...)`, for one answer."""
    return Checker(pack).verify(question, answer, model, **options)


def validate(pack: Path, triples: Triples) -> Validation:
    """`Checker(pack).validate(triples)`, for a file's path or for triples."""
    return Checker(pack).validate(triples)


def read_run(folder: Path) -> "pandas.DataFrame":
    """A run of `triplecheck eval`, with a row for each item. It needs pandas."""
    import pandas

    lines = run(["show", "--json", os.path.abspath(folder)]).split("\n")
    return pandas.DataFrame([json.loads(line) for line in lines if line])
