"""Rewards for training a model to write graphs. Only a proof that stands on the problem's text earns the full one."""

import triplecheck
from triplecheck.trl import ProofReward

PROBLEM = "Ines and Omar give two talks, one each. Omar speaks before Ines. In which slot does Ines speak?"
START = "s1: ([Ines, Omar], is_a, speaker)\ns1: (each speaker, slot, one of 1..2)\n"
COMPLETIONS = {
    "faithful": START + "s2: Omar.slot < Ines.slot\nask Ines.slot",
    "reversed": START + "s2: Omar.slot > Ines.slot\nask Ines.slot",
    "incomplete": START + "ask Ines.slot",
    "asserts its answer": START + "Ines.slot = 2\nask Ines.slot",
    "asks for its answer": "ask 2",
    "no graph": "Ines speaks second.",
}

print(triplecheck.prompt(PROBLEM)[-1]["content"], end="\n\n")
reward = ProofReward(partial={"open": 0.2})
count = len(COMPLETIONS)
rewards = reward(
    [f"```\n{graph}\n```" for graph in COMPLETIONS.values()], problem=[PROBLEM] * count, answer=[2] * count
)
print(dict(zip(COMPLETIONS, rewards, strict=True)))
assert rewards == [1.0, 0.0, 0.2, 0.0, 0.0, 0.0]
