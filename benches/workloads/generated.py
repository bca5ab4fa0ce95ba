"""Seeded problems of any size."""

import itertools
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SEED = 1
HERE = Path(__file__).parent


@dataclass(frozen=True)
class Problem:
    graph: str
    answer: str | None = None
    clingo: str = ""


def family(size: int) -> Problem:
    """One family tree. Each couple has one to four children, and most children marry someone from outside."""
    rng = random.Random(SEED)
    sexes = ["male", "female"]
    edges = []
    couples = deque([(0, 1)])
    while len(sexes) < size:
        father, mother = couples.popleft()
        for _ in range(rng.randint(1, 4)):
            if len(sexes) == size:
                break
            child = len(sexes)
            sexes.append(rng.choice(["male", "female"]))
            edges += [(child, "father", father), (child, "mother", mother)]
            if len(sexes) < size and (not couples or rng.random() < 0.8):
                is_male = sexes[child] == "male"
                sexes.append("female" if is_male else "male")
                edges.append((child, "spouse", child + 1))
                couples.append((child, child + 1) if is_male else (child + 1, child))
    graph = [f"(p{person}, is_a, {sex})" for person, sex in enumerate(sexes)]
    graph += [f"(p{x}, {relation}, p{y})" for x, relation, y in edges]
    facts = [f"{sex}(p{person})." for person, sex in enumerate(sexes)]
    facts += [f"{relation}(p{x},p{y})." for x, relation, y in edges]
    return Problem(text("use kinship", *graph), None, text(*facts, (HERE / "kinship.lp").read_text()))


def ordering(size: int) -> Problem:
    """Clues that are true of a hidden order. Four options go against a chain of clues; the fifth is in that order."""
    rng = random.Random(SEED)
    items = [f"i{number}" for number in range(size)]
    hidden = rng.sample(items, size)
    clues = {("before", i, min(size - 1, i + rng.randint(1, 4))) for i in range(size - 1)}
    clues |= {("before", max(0, i - rng.randint(1, 4)), i) for i in range(1, size)}
    chained = {(i, j) for _, i, j in clues}
    direct = set(chained)
    for middle, i, j in itertools.product(range(size), repeat=3):
        if (i, middle) in chained and (middle, j) in chained:
            chained.add((i, j))
    clues |= {("immediately_before", i, i + 1) for i in rng.sample(range(size - 1), size // 10)}
    clues |= {("next_to", i + 1, i) for i in rng.sample(range(size - 1), size // 10)}
    pairs = [(relation, hidden[i], hidden[j]) for relation, i, j in sorted(clues)]
    rng.shuffle(pairs)
    barred = [(hidden[i], (i + rng.choice([-2, -1, 1, 2])) % size + 1) for i in rng.sample(range(size), size // 3)]
    possible = rng.choice([pair for pair in itertools.combinations(range(size), 2) if pair not in chained])
    choices = rng.sample([possible] + [(j, i) for i, j in rng.sample(sorted(chained - direct), 4)], 5)
    options = [(letter, hidden[i], hidden[j]) for letter, (i, j) in zip("ABCDE", choices, strict=True)]
    graph = text(
        "use ordering",
        f"([{', '.join(items)}], is_a, item)",
        f"(each item, position, one of 1..{size})",
        "(position, is, distinct)",
        *(f"({x}, {relation}, {y})" for relation, x, y in pairs),
        *(f"not ({item}, position, {place})" for item, place in barred),
        "ask could be true",
        *(f"option {letter}: ({x}, before, {y})" for letter, x, y in options),
    )
    program = text(
        f"size({size}). item({';'.join(items)}).",
        *(f"{relation}({x},{y})." for relation, x, y in pairs),
        *(f"not_at({item},{place})." for item, place in barred),
        *(f'option("{letter}",{x},{y}).' for letter, x, y in options),
        (HERE / "ordering.lp").read_text(),
    )
    return Problem(graph, "ABCDE"[choices.index(possible)], program)


def sisters(number: int) -> Problem:
    lines = ["use kinship", "(Mira, is_a, female)", "(Mira, has, 2 brothers)", f"(Mira, has, {number} sisters)"]
    return Problem(text(*lines, "ask (Mira.brother, has, ? sisters)"), str(number + 1))


Holdings = dict[str, str]
PLAYERS = ["Ana", "Ben", "Cleo"]
WORTH = {"piano": 2, "cello": 2, "flute": 1, "horn": 1, "drum": 1}
START = {"piano": "Ana", "flute": "Ana", "cello": "Ben", "horn": "Cleo", "drum": "Cleo"}


def trades(steps: int) -> list[Problem]:
    """At each step, two players swap instruments of equal total worth. The answers come from trying every trade."""
    lines = [f"([{', '.join(PLAYERS)}], is_a, player)", f"([{', '.join(WORTH)}], is_a, instrument)"]
    lines += [f"([{', '.join(name for name, worth in WORTH.items() if worth == 2)}], is_a, large)"]
    lines += [f"(each instrument, owner{step}, one of player)" for step in range(steps + 1)]
    lines += [f"({name}, owner0, {player})" for name, player in START.items()]
    for step in range(steps):
        gives, takes = (f"(i, owner{step}, {x}) and (i, owner{step + 1}, {y})" for x, y in ("ab", "ba"))
        given, taken = (f"count(i in instrument: {move}) + count(i in large: {move})" for move in (gives, takes))
        lines.append(
            f"some(a in player, b in player: a < b and some(i in instrument: {gives}) and {given} = {taken}"
            f" and all(i in instrument: i.owner{step} = i.owner{step + 1} or {gives} or {takes}))"
        )
    ends = [START]
    for _ in range(steps):
        everything = (dict(zip(WORTH, owners, strict=True)) for owners in itertools.product(PLAYERS, repeat=len(WORTH)))
        ends = [after for after in everything if any(is_trade(before, after) for before in ends)]

    def owns(player: str, *names: str) -> tuple[str, Callable[[Holdings], bool]]:
        return f"([{', '.join(names)}], owner{steps}, {player})", lambda end: all(end[name] == player for name in names)

    def holds(player: str, least: int) -> tuple[str, Callable[[Holdings], bool]]:
        formula = f"count(i in instrument: (i, owner{steps}, {player})) >= {least}"
        return formula, lambda end: list(end.values()).count(player) >= least

    def choice(ask: str, *options: tuple[str, Callable[[Holdings], bool]]) -> Problem:
        lettered = dict(zip("ABCDE", options, strict=True))
        quantifier = any if ask == "could" else all
        [answer] = [letter for letter, (_, test) in lettered.items() if quantifier(map(test, ends))]
        written = [f"option {letter}: {formula}" for letter, (formula, _) in lettered.items()]
        return Problem(text(*lines, f"ask {ask} be true", *written), answer)

    most = max(list(end.values()).count("Ben") for end in ends)
    return [
        choice(
            "could",
            owns("Ana", "piano", "cello"),
            holds("Ben", 3),
            owns("Ana", "flute", "horn", "drum"),
            owns("Cleo", "piano", "horn"),
            holds("Ana", 4),
        ),
        choice("must", owns("Ana", "piano"), holds("Ben", 2), holds("Ana", 3), holds("Ana", 2), holds("Cleo", 2)),
        Problem(text(*lines, f"ask max(count(i in instrument: (i, owner{steps}, Ben)))"), str(most)),
    ]


def is_trade(before: Holdings, after: Holdings) -> bool:
    moved = [name for name in WORTH if before[name] != after[name]]
    traders = {holdings[name] for name in moved for holdings in (before, after)}
    given = {sum(WORTH[name] for name in moved if before[name] == trader) for trader in traders}
    return len(traders) == 2 and len(given) == 1


def text(*lines: str) -> str:
    return "\n".join(lines) + "\n"
