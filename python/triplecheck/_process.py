"""Talks to the bundled program. It checks in workers of its own, which it can kill when Z3 overruns."""

import functools
import importlib.metadata
import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Sequence
from typing import Any

Json = dict[str, Any]


class TriplecheckError(Exception):
    """A wrong call, an unreadable pack or file, or a model that failed. A faulty graph is a verdict instead."""


@functools.cache
def program() -> str:
    """The program that came with this package, whatever the path has."""
    files = importlib.metadata.files("triplecheck-reasoning") or []
    programs = [file for file in files if file.name in ("triplecheck", "triplecheck.exe")]
    if not programs:
        raise TriplecheckError("the package triplecheck-reasoning has lost its program; install it again")
    # Where Z3 is bundled, the command is a small script, and the program lies apart.
    return os.path.abspath(str(max(programs, key=lambda file: file.size or 0).locate()))


def run(arguments: Sequence[str], text: str = "", folder: str | None = None) -> str:
    """The output of one command."""
    command = [program(), *arguments]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", cwd=folder, check=False)
    if done.returncode not in (0, 1):
        raise TriplecheckError(done.stderr.strip().removeprefix("error: ") or f"it ended with {done.returncode}")
    return done.stdout


class Process:
    """Serves one call at a time, as lines of JSON. src/cli/system/client.rs is the other end."""

    def __init__(self, flags: Sequence[str], folder: str) -> None:
        self.owner = os.getpid()
        self._errors = tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace")  # noqa: SIM115
        # In a session of its own, an idle process outlives a notebook's interrupt.
        self._child = subprocess.Popen(
            [program(), "client", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            cwd=folder,
            start_new_session=True,
        )

    def is_usable(self) -> bool:
        """A forked copy of Python must not talk through its parent's pipes."""
        return self.owner == os.getpid() and self._child.poll() is None

    def call(self, call: Json, ask_model: Callable[[Json], Json] | None) -> Json:
        """The call's `result` or `error`. Any request for the model is answered on the way."""
        response = self._exchange(call)
        while ask_model and "request" in response:
            response = self._exchange(ask_model(response["request"]))
        if remarks := self._remarks():
            warnings.warn(remarks, stacklevel=4)
        return response

    def _exchange(self, message: Json) -> Json:
        assert self._child.stdin and self._child.stdout
        line = json.dumps(message).encode() + b"\n"
        try:
            self._child.stdin.write(line)
            self._child.stdin.flush()
        except BrokenPipeError:
            pass  # Its last words say why.
        if not (line := self._child.stdout.readline()):
            status = self._child.wait()
            raise TriplecheckError(self._remarks().removeprefix("error: ") or f"triplecheck ended with {status}")
        response: Json = json.loads(line)
        return response

    def _remarks(self) -> str:
        self._errors.seek(0)
        remarks = self._errors.read().strip()
        self._errors.truncate(0)
        return remarks

    def close(self) -> None:
        if self.owner == os.getpid():
            self._child.kill()
            self._child.communicate()
            self._errors.close()
