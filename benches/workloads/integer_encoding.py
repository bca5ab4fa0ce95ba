"""Translates a could/must question to SMT-LIB the plain way: an integer for a value, a Boolean for an `any of` edge.

It shares no code with triplecheck's encoder, so agreement between the two is evidence for both.
"""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from .formulas import Inexpressible, Node, parse

Atom = int | str
Scope = dict[str, "Term"]

ASK = re.compile(r"ask (could|must) be (true|false)( except)?")
ORDERING = """
define (x, before, y) as x.position < y.position
define (x, after, y) as x.position > y.position
define (x, immediately_before, y) as x.position + 1 = y.position
define (x, immediately_after, y) as x.position = y.position + 1
define (x, next_to, y) as abs(x.position - y.position) = 1
"""


@dataclass(frozen=True)
class Term:
    """An integer expression, in which a thing is its place, and the values it can take if they are known."""

    text: str
    values: tuple[Atom, ...] = ()


@dataclass(frozen=True)
class Question:
    script: str
    options: list[str]
    wanted: str

    def answer(self, output: str) -> str | None:
        """The one option that Z3's output picks. Its first line says whether there is a world at all."""
        world, *results = output.split()
        picked = [option for option, result in zip(self.options, results, strict=True) if result == self.wanted]
        return picked[0] if world == "sat" and len(picked) == 1 else None


def translate(graph: str) -> Question:
    lines = graph.replace("use ordering\n", ORDERING).splitlines()
    lines = [line for raw in lines if (line := re.sub(r"^\w+: |\s*#.*", "", raw))]
    ask = next((found for line in lines if (found := ASK.fullmatch(line))), None)
    if not ask:
        raise Inexpressible("not a could/must question")
    encoder = Encoder()
    options = {}
    statements = []
    for line in lines:
        if option := re.fullmatch(r"option (\w+): (.*)", line):
            options[option[1]] = parse(option[2])
        elif definition := re.fullmatch(r"define \((\w+), (\w+), (\w+)\) as (.*)", line):
            subject, relation, target, body = definition.groups()
            key = f"is_a {target}" if relation == "is_a" else relation
            encoder.definitions[key] = (subject, target, parse(body))
        elif line != ask[0]:
            statements.append(parse(line.removeprefix("assume ")))
    statements = [node for node in statements if not encoder.declare_type(node)]
    statements = [node for node in statements if not encoder.declare_relation(node)]
    encoder.declare_facts(statements)
    script = encoder.script + [f"(assert {encoder.formula(node, {})})" for node in statements] + ["(check-sat)"]
    could = ask[1] == "could"
    for node in options.values():
        formula = encoder.formula(node, {})
        probe = formula if could == (ask[2] == "true") else f"(not {formula})"
        script.append(f"(push) (assert {probe}) (check-sat) (pop)")
    return Question("\n".join(script) + "\n", list(options), "sat" if could != bool(ask[3]) else "unsat")


def fold(operator: str, parts: Iterable[str]) -> str:
    unit = {"and": "true", "or": "false", "+": "0"}[operator]
    kept = [part for part in parts if part != unit]
    return f"({operator} {' '.join(kept)})" if len(kept) > 1 else next(iter(kept), unit)


def count(formulas: Iterable[str]) -> str:
    return fold("+", (f"(ite {formula} 1 0)" for formula in formulas if formula != "false"))


class Encoder:
    def __init__(self) -> None:
        self.script: list[str] = []
        self.places: dict[Atom, int] = {}
        self.types: dict[Atom, list[Atom]] = {}
        self.definitions: dict[str, tuple[str, str, Node]] = {}
        self.functions: dict[str, dict[Atom, Term]] = {}
        self.subsets: dict[str, dict[Atom, dict[Atom, str]]] = {}

    def declare_type(self, node: Node) -> bool:
        match node:
            case ("triple", subjects, "is_a", ("atom", name)) if f"is_a {name}" not in self.definitions:
                self.types.setdefault(name, []).extend(self.introduce(subjects))
                return True
        return False

    def declare_relation(self, node: Node) -> bool:
        match node:
            case ("triple", subjects, relation, ("one of" | "any of" as kind, targets)):
                owners, values = self.introduce(subjects), self.introduce(targets)
            case _:
                return False
        if any(owner in self.subjects(relation) for owner in owners):
            return False
        if len({self.constant(value).text for value in values}) < len(values):
            raise Inexpressible("values of mixed types")
        for owner in owners:
            if kind == "any of":
                edges = {value: self.variable("Bool") for value in values}
                self.subsets.setdefault(relation, {})[owner] = edges
                continue
            term = Term(self.variable("Int"), tuple(values))
            self.functions.setdefault(relation, {})[owner] = term
            numbers = sorted(self.places[value] if isinstance(value, str) else value for value in values)
            if numbers[0] >= 0 and numbers[-1] - numbers[0] + 1 == len(numbers):
                self.script.append(f"(assert (<= {numbers[0]} {term.text} {numbers[-1]}))")
            else:
                self.script.append(f"(assert {fold('or', (self.equal(term, self.constant(v)) for v in values))})")
        return True

    def declare_facts(self, statements: list[Node]) -> None:
        """A relation that is declared nowhere holds of just the pairs stated, so it needs no variables."""
        known = {"is", "is_a", *self.definitions, *self.functions, *self.subsets}
        facts: dict[str, dict[Atom, list[Atom]]] = {}
        for node in statements:
            match node:
                case ("triple", subjects, relation, targets) if relation.removesuffix("_of") not in known:
                    for owner in self.introduce(subjects):
                        facts.setdefault(relation, {}).setdefault(owner, []).extend(self.introduce(targets))
        for relation, pairs in facts.items():
            if all(len(values) == 1 for values in pairs.values()):
                self.functions[relation] = {owner: self.constant(values[0]) for owner, values in pairs.items()}
            else:
                self.subsets[relation] = {owner: dict.fromkeys(values, "true") for owner, values in pairs.items()}

    def variable(self, sort: str) -> str:
        name = f"v{len(self.script)}"
        self.script.append(f"(declare-const {name} {sort})")
        return name

    def introduce(self, node: Node) -> list[Atom]:
        match node:
            case ("atom", name) | ("each", ("atom", name)) if name in self.types:
                return list(self.types[name])
            case ("..", ("atom", int(low)), ("atom", int(high))):
                return list(range(low, high + 1))
        items = node[1:] if node[0] == "list" else [node]
        if any(item[0] != "atom" for item in items):
            raise Inexpressible("a declaration over terms")
        for place, (_, name) in enumerate(items, 1):
            self.places.setdefault(name, place)
        return [name for _, name in items]

    def subjects(self, relation: str) -> list[Atom]:
        return [*self.functions.get(relation, {}), *self.subsets.get(relation, {})]

    def constant(self, atom: Atom) -> Term:
        if isinstance(atom, str) and atom not in self.places:
            raise Inexpressible("an undeclared name")
        return Term(str(self.places[atom] if isinstance(atom, str) else atom), (atom,))

    def members(self, node: Node, scope: Scope) -> list[Term]:
        """What a set, or a single term, stands for."""
        match node:
            case ("list", *items):
                return [self.term(item, scope) for item in items]
            case ("each" | "..", *_):
                return [self.constant(atom) for atom in self.introduce(node)]
            case ("atom", name) if name in self.types and name not in scope:
                return [self.constant(atom) for atom in self.types[name]]
        return [self.term(node, scope)]

    def scopes(self, binders: list[tuple[str, Node]], scope: Scope) -> list[Scope]:
        choices = itertools.product(*(self.members(domain, scope) for _, domain in binders))
        return [scope | {name: term for (name, _), term in zip(binders, choice, strict=True)} for choice in choices]

    def equal(self, left: Term, right: Term) -> str:
        both = left.values + right.values
        if left.values and right.values and len({type(value) for value in both}) == 1:
            if not set(left.values) & set(right.values):
                return "false"
            if len(both) == 2:
                return "true"
        return f"(= {left.text} {right.text})"

    def term(self, node: Node, scope: Scope) -> Term:
        match node:
            case ("atom", atom):
                return scope.get(atom) or self.constant(atom)
            case ("path", start, relation):
                return self.follow(self.term(start, scope), relation)
            case ("+" | "-" | "*" | "mod" as operator, left, right):
                return Term(f"({operator} {self.term(left, scope).text} {self.term(right, scope).text})")
            case ("call", "abs", inner):
                return Term(f"(abs {self.term(inner, scope).text})")
            case ("call", "count", *formulas):
                return Term(count(self.formula(formula, scope) for formula in formulas))
            case ("over", "count", binders, body):
                return Term(count(self.formula(body, inner) for inner in self.scopes(binders, scope)))
            case ("over", "sum", binders, body):
                return Term(fold("+", (self.term(body, inner).text for inner in self.scopes(binders, scope))))
        raise Inexpressible("a term with no plain form")

    def follow(self, start: Term, relation: str) -> Term:
        forward = self.functions.get(relation, {})
        backward = self.functions.get(relation.removesuffix("_of"), {})
        if start.values and all(value in forward for value in start.values):
            cases = [(self.equal(start, self.constant(value)), forward[value]) for value in start.values]
        elif not forward and backward and all(len(term.values) == len(backward) for term in backward.values()):
            cases = [(self.equal(term, start), self.constant(owner)) for owner, term in backward.items()]
        else:
            raise Inexpressible("a path that may have no value")
        text = cases[-1][1].text
        for condition, result in cases[:-1]:
            text = f"(ite {condition} {result.text} {text})"
        return Term(text, tuple(dict.fromkeys(value for _, result in cases for value in result.values)))

    def formula(self, node: Node, scope: Scope) -> str:
        match node:
            case ("and" | "or" | "xor" | "not" | "=>" | "ite" | "iff" as operator, *parts):
                return f"({operator.replace('iff', '=')} {' '.join(self.formula(part, scope) for part in parts)})"
            case ("=", left, right):
                return self.equal(self.term(left, scope), self.term(right, scope))
            case ("!=", left, right):
                return f"(not {self.formula(('=', left, right), scope)})"
            case ("<" | "<=" | ">" | ">=" as sign, left, right):
                pairs = itertools.product(self.members(left, scope), self.members(right, scope))
                return fold("and", (f"({sign} {first.text} {second.text})" for first, second in pairs))
            case ("in", left, right):
                return fold("and", (self.among(term, self.members(right, scope)) for term in self.members(left, scope)))
            case ("over", "all" | "some" | "none" as word, binders, body):
                parts = [self.formula(body, inner) for inner in self.scopes(binders, scope)]
                joined = fold("and" if word == "all" else "or", parts)
                return f"(not {joined})" if word == "none" else joined
            case ("triple", ("atom", relation), "is", ("atom", "distinct")) if relation in self.functions:
                return f"(distinct {' '.join(term.text for term in self.functions[relation].values())})"
            case ("triple", subjects, relation, target):
                return fold(
                    "and", (self.triple(term, relation, target, scope) for term in self.members(subjects, scope))
                )
            case ("has", subjects, sign, number, noun):
                relation = noun if self.targets(noun) else noun.removesuffix("s")
                bound = self.term(number, scope).text
                counts = (self.degree(term, relation) for term in self.members(subjects, scope))
                return fold("and", (f"({sign} {degree} {bound})" for degree in counts))
        raise Inexpressible("a formula with no plain form")

    def among(self, term: Term, members: list[Term]) -> str:
        return fold("or", (self.equal(term, member) for member in members))

    def targets(self, relation: str) -> list[Term]:
        """Every value that the relation can lead to."""
        values = [value for term in self.functions.get(relation, {}).values() for value in term.values]
        values += [value for edges in self.subsets.get(relation, {}).values() for value in edges]
        return [self.constant(value) for value in dict.fromkeys(values or self.subjects(relation.removesuffix("_of")))]

    def degree(self, subject: Term, relation: str) -> str:
        if not self.targets(relation):
            raise Inexpressible("a count by a type or an irregular plural")
        return count(self.edge(subject, relation, target) for target in self.targets(relation))

    def triple(self, subject: Term, relation: str, target: Node, scope: Scope) -> str:
        if relation == "is_a":
            if f"is_a {target[1]}" not in self.definitions:
                return self.among(subject, self.members(target, {}))
            variable, _, body = self.definitions[f"is_a {target[1]}"]
            return self.formula(body, {variable: subject})
        if target[0] not in ("one of", "any of", "none of", "only"):
            return fold("and", (self.edge(subject, relation, member) for member in self.members(target, scope)))
        members = self.members(target[1], scope)
        edges = [self.edge(subject, relation, member) for member in members]
        if target[0] == "none of":
            return f"(not {fold('or', edges)})"
        inside = [f"(=> {self.edge(subject, relation, t)} {self.among(t, members)})" for t in self.targets(relation)]
        return fold("and", inside + {"only": edges, "one of": [f"(= {count(edges)} 1)"], "any of": []}[target[0]])

    def edge(self, subject: Term, relation: str, target: Term) -> str:
        if relation in self.definitions:
            first, second, body = self.definitions[relation]
            return self.formula(body, {first: subject, second: target})
        if not self.subjects(relation):
            if relation.endswith("_of"):
                return self.edge(target, relation.removesuffix("_of"), subject)
            raise Inexpressible("an undeclared relation")
        cases = [(owner, self.equal(term, target)) for owner, term in self.functions.get(relation, {}).items()]
        for owner, edges in self.subsets.get(relation, {}).items():
            cases += [(owner, self.when(target, value, edge)) for value, edge in edges.items()]
        return fold("or", (self.when(subject, owner, holds) for owner, holds in cases))

    def when(self, term: Term, value: Atom, formula: str) -> str:
        parts = [self.equal(term, self.constant(value)), formula]
        return "false" if "false" in parts else fold("and", parts)
