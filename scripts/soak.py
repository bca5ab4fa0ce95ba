#!/usr/bin/env python3
"""Streams many mixed graphs through `check --batch`, with one job and then with two.

Fails if the verdicts differ between the runs, if one is `unknown`, or if memory grows. Linux only.
"""

import argparse
import hashlib
import json
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import IO

# The second half of a run may peak this much above the first.
GROWTH_FACTOR = 1.2
GROWTH_MEGABYTES = 10


def names(rng: random.Random, count: int) -> list[str]:
    """New names every time, so that anything which remembers names shows up as growth."""
    return [f"P{number}" for number in rng.sample(range(10**9), count)]


def ordering(rng: random.Random) -> str:
    items = names(rng, rng.randint(3, 7))
    lines = ["use ordering", f"([{', '.join(items)}], is_a, item)", f"(each item, position, one of 1..{len(items)})"]
    lines.append("(position, is, distinct)")
    for number in range(1, rng.randint(2, 6)):
        first, second = rng.sample(items, 2)
        lines.append(f"s{number}: ({first}, {rng.choice(['before', 'next_to', 'immediately_after'])}, {second})")
    lines.append(f"ask {rng.choice(['could', 'must'])} be true")
    lines += [f"option {label}: ({rng.choice(items)}, position, {rng.randint(1, 3)})" for label in "ABC"]
    return "\n".join(lines)


def counting(rng: random.Random) -> str:
    (person,) = names(rng, 1)
    lines = ["use kinship", f"({person}, is_a, {rng.choice(['female', 'male'])})"]
    lines += [f"({person}, has, {rng.randint(1, 10**6)} {noun})" for noun in ("brothers", "sisters")]
    return "\n".join([*lines, f"ask ({person}.brother, has, ? sisters)"])


def chain(rng: random.Random) -> str:
    people = names(rng, rng.randint(3, 5))
    relations = ["mother", "father", "sister", "brother", "son", "daughter"]
    edges = [f"({first}, {rng.choice(relations)}, {second})" for first, second in pairwise(people)]
    return "\n".join(["use kinship", *edges, f"ask ({people[0]}, ?, {people[-1]})"])


def circles(rng: random.Random) -> str:
    first, second = names(rng, 2)
    lines = ["use circles", f"([{first}, {second}], is_a, female)", f"([{first}, {second}], circle, C1)"]
    return "\n".join(
        [*lines, f"({first}, has, {rng.randint(0, 9)} female friends)", f"ask ({second}, has, ? female friends)"]
    )


def damaged(rng: random.Random) -> str:
    graph = rng.choice([ordering, counting, chain])(rng)
    cut = rng.randrange(len(graph))
    return graph[:cut] + rng.choice(["", "(", ",", " and ", "\n", "é"]) + graph[cut + 1 :]


KINDS: list[Callable[[random.Random], str]] = [ordering, ordering, counting, chain, circles, damaged]


def batch(count: int, seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    for index in range(count):
        line = json.dumps({"id": index, "graph": rng.choice(KINDS)(rng)})
        yield (line[:-5] if rng.random() < 0.01 else line) + "\n"


def resident_megabytes(pid: int) -> float:
    """Of a process and its descendants."""
    process = Path(f"/proc/{pid}")
    try:
        sizes = [line.split()[1] for line in (process / "status").read_text().splitlines() if line.startswith("VmRSS")]
        children = [child for path in process.glob("task/*/children") for child in path.read_text().split()]
    except OSError:
        return 0
    return sum(map(int, sizes)) / 1024 + sum(resident_megabytes(int(child)) for child in children)


@dataclass
class Run:
    digests: list[bytes] = field(default_factory=list)
    statuses: Counter[str] = field(default_factory=Counter)
    megabytes: list[float] = field(default_factory=list)

    def peaks(self) -> tuple[float, float]:
        half = len(self.megabytes) // 2
        return max(self.megabytes[:half]), max(self.megabytes[half:])


def run(program: str, jobs: int, count: int, seed: int) -> Run:
    def feed(pipe: IO[str]) -> None:
        with pipe:
            pipe.writelines(batch(count, seed))

    result, started = Run(), time.monotonic()
    command = [program, "check", "--batch", "-", "--jobs", str(jobs)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stdout
        threading.Thread(target=feed, args=[process.stdin], daemon=True).start()
        for index, line in enumerate(process.stdout):
            verdict = json.loads(line)
            assert verdict["id"] == index, f"verdict {index} has the id {verdict['id']}"
            result.digests.append(hashlib.sha256(line.encode()).digest())
            result.statuses[verdict["status"]] += 1
            if index % max(count // 200, 1) == 0:
                result.megabytes.append(resident_megabytes(process.pid))
    assert process.returncode == 0 and len(result.digests) == count, f"{len(result.digests)} verdicts for {count} lines"
    early, late = result.peaks()
    print(
        f"{jobs} job(s): {time.monotonic() - started:.1f} s; peak {early:.0f} MB in the first half, {late:.0f} MB after"
    )
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the triplecheck binary")
    parser.add_argument("--graphs", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    one, two = (run(options.program, jobs, options.graphs, options.seed) for jobs in (1, 2))
    print(", ".join(f"{count} {status}" for status, count in one.statuses.most_common()))
    faults = []
    if differing := [index for index, pair in enumerate(zip(one.digests, two.digests)) if pair[0] != pair[1]]:
        faults.append(f"{len(differing)} verdicts differ between the runs, such as {differing[:5]}")
    if any(late > early * GROWTH_FACTOR + GROWTH_MEGABYTES for early, late in (one.peaks(), two.peaks())):
        faults.append("memory grew")
    if one.statuses["unknown"]:
        faults.append(f"{one.statuses['unknown']} small graphs came out unknown")
    print("\n".join(faults) or "the verdicts are the same, byte for byte, and memory is flat")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
