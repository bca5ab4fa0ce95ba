from pathlib import Path

import pytest


class Talks:
    problem = "Ines and Omar give two talks, one each. Omar speaks before Ines. In which slot does Ines speak?"
    start = "s1: ([Ines, Omar], is_a, speaker)\ns1: (each speaker, slot, one of 1..2)\n"
    faithful = start + "s2: Omar.slot < Ines.slot\nask Ines.slot"
    incomplete = start + "ask Ines.slot"
    asserted = start + "Ines.slot = 2\nask Ines.slot"


@pytest.fixture
def talks():
    return Talks


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def apart_from_the_user(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("TRIPLECHECK_MODEL", raising=False)
