"""Parses one statement of a graph in canonical form into nested tuples, each led by its operator."""

import re
from typing import Any

Node = tuple[Any, ...]

TOKEN = re.compile(r'"[^"]*"|\w+|\.\.|[<>!]=|\S')
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=", "in")
# From loosest to tightest. `not` is the one prefix among them.
LEVELS = [("iff",), ("or",), ("xor",), ("and",), ("not",), COMPARISONS, ("..",), ("+", "-"), ("*", "mod")]
PHRASES = ("one of", "any of", "none of", "only", "each")
BOUNDS = {"at least": ">=", "at most": "<="}


class Inexpressible(Exception):
    """The graph uses something that the plain encoding has no form for."""


def parse(statement: str) -> Node:
    parser = Parser(TOKEN.findall(statement))
    node = parser.formula()
    parser.expect("")
    return node


class Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else ""

    def take(self) -> str:
        self.at += 1
        return self.peek(-1)

    def accept(self, phrase: str) -> bool:
        words = phrase.split(" ")
        found = all(self.peek(ahead) == word for ahead, word in enumerate(words))
        self.at += len(words) if found else 0
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise Inexpressible(f"syntax at `{self.peek()}`")

    def formula(self) -> Node:
        if not self.accept("if"):
            return self.operators(0)
        condition = self.operators(0)
        self.expect("then")
        consequence = self.operators(0)
        return (
            ("ite", condition, consequence, self.formula()) if self.accept("else") else ("=>", condition, consequence)
        )

    def operators(self, level: int) -> Node:
        if level == len(LEVELS):
            return self.path()
        if LEVELS[level] == ("not",):
            return ("not", self.operators(level)) if self.accept("not") else self.operators(level + 1)
        node = self.operators(level + 1)
        while self.peek() in LEVELS[level]:
            node = (self.take(), node, self.operators(level + 1))
        return node

    def path(self) -> Node:
        if self.accept("-"):
            return ("-", ("atom", 0), self.path())
        node = self.primary()
        while self.accept("."):
            node = ("path", node, self.take())
        return node

    def primary(self) -> Node:
        for phrase in PHRASES:
            if self.accept(phrase):
                return (phrase, self.formula())
        if self.accept("["):
            return ("list", *self.items("]"))
        if self.accept("("):
            return self.bracket()
        word = self.take()
        if not self.accept("("):
            return ("atom", int(word) if word.isdigit() else word.strip('"'))
        if binders := self.binders():
            return ("over", word, binders, *self.items(")"))
        return ("call", word, *self.items(")"))

    def items(self, closer: str) -> list[Node]:
        items = []
        while not self.accept(closer):
            items.append(self.formula())
            if self.peek() != closer:
                self.expect(",")
        return items

    def binders(self) -> list[tuple[str, Node]]:
        start = self.at
        binders = []
        while self.peek(1) == "in":
            variable = self.take()
            self.take()
            binders.append((variable, self.operators(LEVELS.index(("..",)))))
            if self.accept(":"):
                return binders
            self.accept(",")
        self.at = start
        return []

    def bracket(self) -> Node:
        node = self.formula()
        if self.accept(","):
            relation = self.take()
            self.expect(",")
            if relation == "has":
                bound = next((sign for phrase, sign in BOUNDS.items() if self.accept(phrase)), "=")
                node = ("has", node, bound, self.path(), self.take())
            elif relation in COMPARISONS:
                node = (relation, node, self.formula())
            else:
                node = ("triple", node, relation, self.formula())
        self.expect(")")
        return node
