"""Times programs, and measures their memory."""

import contextlib
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Verdict = dict[str, Any]
Command = list[str | Path]

ENOUGH_SECONDS = 3


@dataclass(frozen=True)
class Run:
    seconds: float
    output: str
    errors: str


def timed(command: Command, repeats: int = 1) -> Run:
    """The median wall time from start to exit. A slow command is repeated less often."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < ENOUGH_SECONDS:
        # A file, since a pipe would make the program wait for this script.
        with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
            start = time.perf_counter()
            run = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, check=False)
            times.append(time.perf_counter() - start)
            output.seek(0)
            printed = output.read()
    return Run(statistics.median(times), printed, run.stderr)


def peak_megabytes(command: Command) -> float:
    """The sum of the resident peaks of a process and its descendants, read from /proc during a run of its own."""
    peaks: dict[int, int] = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            pending = [process.pid]
            while pending:
                pid = pending.pop()
                with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                    if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
                        peaks[pid] = int(peak[1])
                    for task in Path(f"/proc/{pid}/task").iterdir():
                        pending += map(int, (task / "children").read_text().split())
            time.sleep(0.0002)
    return sum(peaks.values()) * 1024 / 1e6


def batch(binary: Path, graphs: Iterable[str], *flags: str | Path) -> list[tuple[float, Verdict]]:
    """Each graph's verdict and its seconds, a line in and a line out, from one process that is already running."""
    command: Command = [binary, "check", "--batch", "-", "--jobs", "1", *flags]
    results = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stdin and process.stdout
        for number, graph in enumerate(["(start, is_a, thing)", *graphs]):
            line = json.dumps({"id": number, "graph": graph})
            start = time.perf_counter()
            print(line, file=process.stdin, flush=True)
            reply = process.stdout.readline()
            seconds = time.perf_counter() - start
            if not reply:
                raise SystemExit(f"{binary} ended before it had checked every graph")
            results.append((seconds, json.loads(reply)))
    return results[1:]


def read_cases(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
