"""What the calls return: the JSON of the command line, with types. Fields without a type here are attributes too."""

import html
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Status = Literal["proved", "assumed", "consistent", "open", "conflict", "invalid", "unknown"]
Severity = Literal["error", "warning", "note"]
Triple = tuple[str, str, str]


class Result(BaseModel):
    model_config = ConfigDict(extra="allow")


class Diagnostic(Result):
    code: str
    severity: Severity
    message: str
    lines: list[int]
    fix: str | None = None


class Reason(Result):
    text: str
    lines: list[int]


class Ground(Result):
    """A line that an answer needs, with the labels and the words of its sentences."""

    line: int
    text: str
    sentences: list[str]
    quotes: list[str] = []


class Doubt(Reason):
    """Something that an answer needs, and that may not come from the text."""

    kind: str


class OptionOutcome(Result):
    label: str
    answers: bool
    reason: str
    lines: list[int] = []
    world: int | None = None


class World(Result):
    title: str
    edges: list[Triple]


class MissingFact(Result):
    subject: str
    relation: str
    name: str


class TurningPoint(Result):
    answer: str
    condition: str
    text: str


class Citation(Result):
    clause: str
    explanation: str


class Drawn(Result):
    """Shows itself in a notebook, as the viewer's page."""

    page: Callable[[], str] | None = Field(default=None, exclude=True, repr=False)

    def _repr_html_(self) -> str | None:
        if not self.page:
            return None
        # The sandbox keeps the page's scripts and styles apart from the notebook's.
        style = "width: 100%; height: 36rem; border: 0; resize: vertical"
        page = html.escape(self.page())
        return f'<iframe title="triplecheck" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


class Verdict(Drawn):
    """The result of checking one graph. `answer` is there if `status` is `proved` or `assumed`."""

    status: Status
    answer: str | None
    diagnostics: list[Diagnostic]
    reasons: list[Reason] = []
    grounds: list[Ground] = []
    doubts: list[Doubt] = []
    defaults: list[Reason] = []
    options: list[OptionOutcome] = []
    worlds: list[World] = []
    clauses: list[Citation] = []
    missing_facts: list[MissingFact] = []
    turning_points: list[TurningPoint] = []
    picture: dict[str, Any] | None = Field(default=None, repr=False)


class Usage(Result):
    input_tokens: int = 0
    output_tokens: int = 0


class Reply(Result):
    """What a model may return in place of a string, to say what it spent or that it was cut off."""

    text: str
    cut_off: bool = False
    usage: Usage = Usage()


class Request(Result):
    messages: list[dict[str, str]]


class Call(Result):
    round: int
    purpose: str
    request: Request
    reply: Reply


class Round(Result):
    graph: str
    verdict: Verdict
    feedback: str | None


class Solution(Drawn):
    """The answer to a problem, with all that led to it. `score` and `grade` fill in `correct`."""

    answer: str | None
    status: Literal["proved", "assumed", "unverified", "abstained", "unreadable", "cut_off"]
    correct: bool | None = None
    final_round: int | None = None
    rounds: list[Round] = Field(repr=False)
    calls: list[Call] = Field(repr=False)

    @property
    def verdict(self) -> Verdict | None:
        """The verdict that the answer rests on, or else the last one."""
        return self.rounds[(self.final_round or 0) - 1].verdict if self.rounds else None

    @property
    def stands_on_text(self) -> bool:
        """Whether there is a proof that needs nothing but the text and the packs' own defaults."""
        return self.status in ("proved", "assumed") and self.verdict is not None and not self.verdict.doubts


class Derivation(Result):
    claim: str
    because: str
    line: int | None
    premises: list["Derivation"]


class Explanation(Result):
    """A triple `holds` by a `tree`, `fails` in a `world`, or is `undecided` for the reason in a `verdict`."""

    result: Literal["holds", "fails", "undecided"]
    tree: Derivation | None = None
    world: World | None = None
    possible: bool | None = None
    verdict: Verdict | None = None


class Difference(Result):
    """Where two graphs are `different`, `world` obeys one and breaks `broken_lines` of the other."""

    result: Literal["equivalent", "different", "undecided"]
    allowed_by_first: bool | None = None
    world: World | None = None
    broken_lines: list[int] = []
    reason: str | None = None


class Violation(Diagnostic):
    triples: list[Triple]


class Validation(Result):
    triples: int
    errors: int
    warnings: int
    violations: list[Violation]


class RightValue(Result):
    term: str
    value: str


class Claim(Result):
    text: str | None
    outcome: Literal["follows", "contradicted", "depends", "not_translated", "undecided"]
    sentences: list[str]
    reason: str | None
    right_value: RightValue | None
    missing_facts: list[MissingFact]
    turning_points: list[TurningPoint]
    clauses: list[Citation]
    doubts: list[str]


class Verification(Result):
    status: Literal["approved", "rejected", "unsettled", "conflict"]
    claims: list[Claim]
    facts: list[Ground]
    diagnostics: list[Diagnostic]
    graph: str
    calls: list[Call] = Field(default=[], repr=False)
