"""Plants faults in generated triples, and times `validate` and pySHACL on one N-Triples file, each as a whole process.

The rules are those of examples/staff. The shapes say the same in SHACL Core, with no SPARQL, which would slow pySHACL.
Core cannot say `acyclic` or add 14 to a year, so no loop is planted and the shapes only put birth before hiring.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PACK = Path(__file__).parents[2] / "examples/staff"
NAMESPACE = "http://example.org/"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
INTEGER = "^^<http://www.w3.org/2001/XMLSchema#integer>"
FAULTS = ["single-valued", "range", "domain", "disjoint", "bad-value", "hired-too-young", "no-employer"]
LEAST_SPEED_UP = 20
MOST_GROWTH = 1.5

SHAPES = f"""
@prefix : <{NAMESPACE}> . @prefix sh: <http://www.w3.org/ns/shacl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Person a sh:NodeShape ; sh:targetClass :person ; sh:not [ sh:class :city ], [ sh:class :company ] ;
    sh:property [ sh:path :works_for ; sh:class :company ; sh:minCount 1 ],
        [ sh:path :born_in ; sh:class :city ; sh:maxCount 1 ],
        [ sh:path :reports_to ; sh:class :person ],
        [ sh:path :birth_year ; sh:datatype xsd:integer ; sh:maxCount 1 ; sh:lessThan :hire_year ],
        [ sh:path :hire_year ; sh:datatype xsd:integer ; sh:maxCount 1 ] .
:City a sh:NodeShape ; sh:targetClass :city ; sh:not [ sh:class :company ] .
:Subject a sh:NodeShape ; sh:class :person ;
    sh:targetSubjectsOf :works_for, :born_in, :reports_to, :birth_year, :hire_year .
"""


def iri(name: str) -> str:
    return f"<{NAMESPACE}{name}>"


def person(number: int, fault: str | None, places: int, chance: random.Random) -> list[tuple[str, str]]:
    """The predicates and objects of one person, with at most one fault."""
    city, born = chance.randrange(places), chance.randrange(1950, 2000)
    employer = f"city{city}" if fault == "range" else f"company{chance.randrange(places)}"
    if fault == "domain":
        return [(iri("works_for"), iri(employer))]
    facts = [(TYPE, iri("person")), (iri("born_in"), iri(f"city{city}")), (iri("birth_year"), f'"{born}"{INTEGER}')]
    hired = born + (-3 if fault == "hired-too-young" else 25)
    facts.append((iri("hire_year"), '"recently"' if fault == "bad-value" else f'"{hired}"{INTEGER}'))
    if number > 0:
        facts.append((iri("reports_to"), iri(f"person{(number - 1) // 100 * 10}")))
    if fault != "no-employer":
        facts.append((iri("works_for"), iri(employer)))
    if fault == "single-valued":
        facts.append((iri("born_in"), iri(f"city{(city + 1) % places}")))
    if fault == "disjoint":
        facts.append((TYPE, iri("city")))
    return facts


def generate(size: int) -> tuple[str, list[tuple[str, str]]]:
    """About so many triples, and each planted fault as its code and its subject."""
    chance, places = random.Random(size), max(2, size // 100)
    lines = [f"{iri(f'{kind}{n}')} {TYPE} {iri(kind)} ." for kind in ("city", "company") for n in range(places)]
    planted = []
    number = 0
    while len(lines) < size:
        # Every tenth person is a manager, and stays sound so that one fault breaks one rule.
        fault = chance.choice(FAULTS) if number % 10 and chance.random() < 0.13 else None
        subject = iri(f"person{number}")
        lines += [f"{subject} {predicate} {value} ." for predicate, value in person(number, fault, places, chance)]
        if fault:
            planted.append((fault, f"person{number}"))
        number += 1
    chance.shuffle(lines)
    return "\n".join(lines) + "\n", planted


def timed(command: list[str]) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 1 or not done.stdout:
        sys.exit(f"{command[0]} exited with {done.returncode}: {done.stderr}")
    return time.perf_counter() - started, done.stdout


def measure(binary: str, size: int, folder: Path) -> tuple[float, float]:
    """The seconds that each tool takes, once both have found just the planted faults."""
    text, planted = generate(size)
    data, shapes = folder / "data.nt", folder / "shapes.ttl"
    data.write_text(text)
    shapes.write_text(SHAPES)
    ours, output = timed([binary, "validate", str(data), "--pack", str(PACK), "--json"])
    found = [(violation["code"], violation["triples"][0][0]) for violation in json.loads(output)["violations"]]
    if sorted(found) != sorted(planted):
        sys.exit(f"found {len(found)} of {len(planted)}; these differ: {sorted(set(found) ^ set(planted))}")
    theirs, report = timed([sys.executable, "-m", "pyshacl", "-s", str(shapes), "-df", "nt", "-f", "nt", str(data)])
    focus_nodes = {line.split()[2] for line in report.splitlines() if "#focusNode>" in line}
    if focus_nodes != {iri(subject) for _, subject in planted}:
        sys.exit("pySHACL blames other subjects than the planted ones")
    print(f"| {size:,} | {len(found):,} of {len(planted):,} | {ours:.2f} s | {theirs:.1f} s | {theirs / ours:.0f} |")
    return ours, theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--sizes", type=int, nargs=2, default=[50_000, 500_000])
    arguments = parser.parse_args()
    print("| Triples | Faults found | `validate` | pySHACL | Times as fast |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(arguments.binary, size, Path(folder)) for size in arguments.sizes)
    growth = large[0] / small[0] * arguments.sizes[0] / arguments.sizes[1]
    print(f"\nA triple of the larger file takes {growth:.2f} times as long as one of the smaller.")
    return int(growth > MOST_GROWTH or any(theirs < LEAST_SPEED_UP * ours for ours, theirs in (small, large)))


if __name__ == "__main__":
    sys.exit(main())
