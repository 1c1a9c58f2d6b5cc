"""True formulas, each with a subtly false twin. They are model-written, from the manual alone.

A line of `formulas.txt` is T for a true one, F for a false one or D for a false O(·), then the statement,
@ and the facts.
"""

from pathlib import Path

from gammaregret import formula

EXPECTED = {"T": "survived", "F": "refuted", "D": "doubted"}


def twins():
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    for number, line in enumerate(lines, 1):
        statement, _, facts = line[2:].partition(" @ ")
        yield formula(f"twins/{number}", statement, facts, expected=EXPECTED[line[0]])
