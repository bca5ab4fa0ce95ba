"""Maturin's build backend, told to copy Z3 into the wheel. Under pip it would lean on the system's."""

import os

from maturin import *

os.environ.setdefault("MATURIN_PEP517_ARGS", "--compatibility pypi")
