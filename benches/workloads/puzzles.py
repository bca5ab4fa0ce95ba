"""Seeded puzzles, each as a graph, a CP-SAT model and an answer set program. The question is whether it has a solution."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from ortools.sat.python.cp_model import CpModel


@dataclass(frozen=True)
class Puzzle:
    graph: str
    build: Callable[[CpModel], None]
    program: str


def names(prefix: str, count: int) -> str:
    return f"[{', '.join(f'{prefix}{number}' for number in range(count))}]"


def roster(random: Random, scale: int, solvable: bool) -> Puzzle:
    """Ten nurses work five shifts a week at most, one a day, and no early shift after a night."""
    nurses, days, shifts = range(10 * scale), range(1, 8), ("early", "late", "night")
    demand = dict.fromkeys(itertools.product(days, shifts), 0)
    free = []
    for nurse in nurses:
        working, last = sorted(random.sample(days, 5)), (0, "")
        for day in working:
            last = day, random.choice(shifts[1:] if last == (day - 1, "night") else shifts)
            demand[last] += 1
        free.append((nurse, random.choice([day for day in days if day not in working])))
    demand[random.choice(list(demand))] += 0 if solvable else 1
    lines = [f"({names('N', len(nurses))}, is_a, nurse)", *(f"(each nurse, {shift}, any of 1..7)" for shift in shifts)]
    lines += [
        "all(n in nurse, d in 1..7: count((n, early, d), (n, late, d), (n, night, d)) <= 1)",
        "all(n in nurse: count(d in 1..7: (n, early, d) or (n, late, d) or (n, night, d)) <= 5)",
        "all(n in nurse, d in 1..6: if (n, night, d) then not (n, early, d + 1))",
        *(f"count(n in nurse: (n, {shift}, {day})) >= {wanted}" for (day, shift), wanted in demand.items()),
        *(f"not ((N{n}, early, {day}) or (N{n}, late, {day}) or (N{n}, night, {day}))" for n, day in free),
    ]

    def build(model: CpModel) -> None:
        works = {key: model.new_bool_var("") for key in itertools.product(nurses, days, shifts)}
        for nurse in nurses:
            model.add(sum(works[nurse, day, shift] for day, shift in demand) <= 5)
            for day in days:
                model.add_at_most_one(works[nurse, day, shift] for shift in shifts)
            for day in days[:-1]:
                model.add_implication(works[nurse, day, "night"], ~works[nurse, day + 1, "early"])
        for (day, shift), wanted in demand.items():
            model.add(sum(works[nurse, day, shift] for nurse in nurses) >= wanted)
        model.add_bool_and(~works[nurse, day, shift] for nurse, day in free for shift in shifts)

    facts = [f"demand({day},{shift},{wanted})." for (day, shift), wanted in demand.items()]
    facts += [f"free({nurse},{day})." for nurse, day in free]
    rules = f"""nurse(0..{nurses[-1]}).
        {{ works(N,D,(early;late;night)) }} 1 :- nurse(N), D = 1..7, not free(N,D).
        :- nurse(N), 6 {{ works(N,D,S) }}.
        :- works(N,D,night), works(N,D+1,early).
        :- demand(D,S,K), {{ works(N,D,S) }} K-1."""
    return Puzzle("\n".join(lines), build, "\n".join([*facts, rules]))


def seating(random: Random, scale: int, solvable: bool) -> Puzzle:
    """Twenty guests fill five tables of four. Some sit together and some apart. One guest more is too many."""
    tables = 5 * scale
    hidden = [seat % tables for seat in range(4 * tables + (0 if solvable else 1))]
    random.shuffle(hidden)
    guests = range(len(hidden))
    pairs = list(itertools.combinations(guests, 2))
    together = random.sample([(a, b) for a, b in pairs if hidden[a] == hidden[b]], 4 * scale)
    apart = random.sample([(a, b) for a, b in pairs if hidden[a] != hidden[b]], 20 * scale)
    lines = [
        f"({names('G', len(guests))}, is_a, guest)",
        f"(each guest, table, one of 1..{tables})",
        f"all(t in 1..{tables}: count(g in guest: g.table = t) <= 4)",
        *(f"G{a}.table = G{b}.table" for a, b in together),
        *(f"G{a}.table != G{b}.table" for a, b in apart),
    ]

    def build(model: CpModel) -> None:
        sits = [[model.new_bool_var("") for _ in range(tables)] for _ in guests]
        for row in sits:
            model.add_exactly_one(row)
        for table in zip(*sits, strict=True):
            model.add(sum(table) <= 4)
            for a, b in together:
                model.add(table[a] == table[b])
            for a, b in apart:
                model.add_at_most_one(table[a], table[b])

    facts = [*(f"together({a},{b})." for a, b in together), *(f"apart({a},{b})." for a, b in apart)]
    rules = f"""table(1..{tables}).
        1 {{ sits(G,T) : table(T) }} 1 :- G = 0..{guests[-1]}.
        :- table(T), 5 {{ sits(G,T) }}.
        :- together(A,B), sits(A,T), not sits(B,T).
        :- apart(A,B), sits(A,T), sits(B,T)."""
    return Puzzle("\n".join(lines), build, "\n".join([*facts, rules]))


def packing(random: Random, scale: int, solvable: bool) -> Puzzle:
    """Fifteen items go into five bins of 50, with 2 to spare in each. Or they weigh a little too much in all."""
    bins, sizes = 5 * scale, []
    for _ in range(bins):
        first, second = random.randint(8, 22), random.randint(8, 22)
        sizes += [first, second, (48 if solvable else 51) - first - second]
    random.shuffle(sizes)
    lines = [
        f"({names('I', len(sizes))}, is_a, item)",
        *(f"(I{item}, size, {size})" for item, size in enumerate(sizes)),
        f"(each item, bin, one of 1..{bins})",
        f"all(b in 1..{bins}: sum(i in item: if i.bin = b then i.size else 0) <= 50)",
    ]

    def build(model: CpModel) -> None:
        lies = [[model.new_bool_var("") for _ in range(bins)] for _ in sizes]
        for row in lies:
            model.add_exactly_one(row)
        for contents in zip(*lies, strict=True):
            model.add(sum(size * inside for size, inside in zip(sizes, contents, strict=True)) <= 50)

    facts = [f"size({item},{size})." for item, size in enumerate(sizes)]
    rules = f"""bin(1..{bins}).
        1 {{ lies(I,B) : bin(B) }} 1 :- size(I,_).
        :- bin(B), #sum {{ S,I : lies(I,B), size(I,S) }} > 50."""
    return Puzzle("\n".join(lines), build, "\n".join([*facts, rules]))


CLUES: dict[str, Callable[[int, int], bool]] = {
    "{} = {}": lambda a, b: a == b,
    "abs({} - {}) = 1": lambda a, b: abs(a - b) == 1,
    "{} + 1 = {}": lambda a, b: a + 1 == b,
    "{} < {}": lambda a, b: a < b,
}


def zebra(random: Random, scale: int, solvable: bool) -> Puzzle:
    """Five houses with five traits each, and two clues for each value. Three false clues leave no solution."""
    size = round(5 * scale**0.5)
    house = {
        (kind, value): place for kind in range(size) for value, place in enumerate(random.sample(range(size), size))
    }
    pairs = list(itertools.permutations(house, 2))
    clues = []
    for is_true in [True] * (2 * len(house)) + [False] * (0 if solvable else 3):
        form = random.choice(list(CLUES))
        a, b = random.choice(pairs)
        while CLUES[form](house[a], house[b]) != is_true:
            a, b = random.choice(pairs)
        clues.append((form, a, b))
    lines = []
    for kind in range(size):
        lines += [f"({names(f'K{kind}v', size)}, house{kind}, one of 1..{size})", f"(house{kind}, is, distinct)"]
    lines += [form.format(*(f"K{kind}v{value}.house{kind}" for kind, value in ends)) for form, *ends in clues]

    def build(model: CpModel) -> None:
        place = {key: model.new_int_var(1, size, "") for key in house}
        for kind in range(size):
            model.add_all_different(place[kind, value] for value in range(size))
        for form, a, b in clues:
            if form.startswith("abs"):
                model.add_abs_equality(1, place[a] - place[b])
            else:
                model.add(CLUES[form](place[a], place[b]))  # type: ignore[arg-type]

    rules = [
        f"1 {{ at((K,V),H) : H = 1..{size} }} 1 :- K = 0..{size - 1}, V = 0..{size - 1}.",
        f":- K = 0..{size - 1}, H = 1..{size}, not 1 {{ at((K,V),H) }} 1.",
    ]
    for form, a, b in clues:
        test = form.replace("abs(", "|").replace(")", "|").format("H", "G")
        rules.append(f":- at({a},H), not at({b},G) : G = 1..{size}, {test}.")
    return Puzzle("\n".join(lines), build, "\n".join(rules))


def in_laws(random: Random, scale: int, solvable: bool) -> Puzzle:
    """Six men, each the brother-in-law of the last, lead back to the first man's brother. Five cannot.

    The peers get a wife or a sister to spare for each link. Marriages must join the families of birth into a forest.
    """
    links = 6 * scale - (0 if solvable else 1)
    men = random.sample(range(links + 1), links + 1)
    women = range(links)
    lines = ["use kinship", f"({names('M', len(men))}, is_a, male)", f"(M{men[-1]}, brother, M{men[0]})"]
    lines += [f"(M{a}, brother_in_law, M{b})" for a, b in itertools.pairwise(men)]

    def build(model: CpModel) -> None:
        # A family is known by its first member, which breaks the symmetry.
        family = [model.new_int_var(0, person, "") for person in range(len(men) + len(women))]
        depths = [model.new_int_var(0, len(family), "") for _ in family]
        elders = [model.new_int_var(0, len(family), "") for _ in family]
        married = [[model.new_bool_var("") for _ in women] for _ in men]
        depth, elder = ([model.new_int_var(0, len(family), "") for _ in family] for _ in range(2))
        for person, born in enumerate(family):
            model.add_element(born, depths, depth[person])
            model.add_element(born, elders, elder[person])
        for row in [*married, *zip(*married, strict=True)]:
            model.add_at_most_one(row)
        for man, woman in itertools.product(men, women):
            is_above, wife = model.new_bool_var(""), len(men) + woman
            for high, low, side in [(man, wife, is_above), (wife, man, ~is_above)]:
                model.add(depth[high] < depth[low]).only_enforce_if(married[man][woman], side)
                model.add(elder[low] == low).only_enforce_if(married[man][woman], side)
        model.add(family[men[-1]] == family[men[0]])
        for pair in itertools.pairwise(men):
            ways = []
            for (husband, brother), woman in itertools.product(itertools.permutations(pair), women):
                ways.append(model.new_bool_var(""))
                model.add_implication(ways[-1], married[husband][woman])
                model.add(family[brother] == family[len(men) + woman]).only_enforce_if(ways[-1])
            model.add_bool_or(ways)

    facts = [f"link({a},{b})." for a, b in itertools.pairwise(men)]
    rules = f"""man(0..{links}). woman({links + 1}..{2 * links}).
        1 {{ born(P,F) : F = 0..P }} 1 :- P = 0..{2 * links}.
        {{ married(M,W) : woman(W) }} 1 :- man(M).
        :- woman(W), 2 {{ married(M,W) }}.
        sibling(A,B) :- born(A,F), born(B,F), A != B.
        in_law(A,B) :- married(A,W), sibling(W,B).
        :- link(A,B), not in_law(A,B), not in_law(B,A).
        :- not sibling({men[-1]},{men[0]}).
        1 {{ above(M,W); above(W,M) }} 1 :- married(M,W).
        entry(F,P) :- above(_,P), born(P,F).
        :- F = 0..{2 * links}, 2 {{ entry(F,P) }}.
        #edge (family(F),P) : above(P,_), born(P,F).
        #edge (P,family(F)) : above(P,Q), born(Q,F)."""
    return Puzzle("\n".join(lines), build, "\n".join([*facts, rules]))


FAMILIES: dict[str, Callable[[Random, int, bool], Puzzle]] = {
    "Rosters": roster,
    "Seating": seating,
    "Bin packing": packing,
    "Zebra puzzles": zebra,
    "Chains of in-laws": in_laws,
}
