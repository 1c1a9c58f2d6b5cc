"""Questions to z3, which takes each atom for a real number and knows nothing else about it."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from .budget import Budget
from .logic import Proposition, Sign, signs_in
from .terms import Atom, Term

METHODS = ("nlsat", "smt", "1")  # Two ways to decide, and the first again with its variables shuffled.
COUNTS_PER_UNIT = 100  # Of z3's own count of its work.
UNITS_PER_QUESTION = 60
LEAST_SECONDS = 2.0  # That a question gets before its process is ended.


class Answer(NamedTuple):
    status: str  # "sat", "unsat" or "unknown"
    values: dict[Atom, Fraction]


class _Worker:
    """One process for each of ours. It is started at the first question, and again if it has ended."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[str] | None = None
        self.lock = threading.Lock()

    def ask(self, question: Sequence[object]) -> dict[str, Any] | None:
        """None if the process ended instead."""
        with self.lock:
            reply = None
            try:
                with suppress(OSError, ValueError):
                    process = self.process = self.process or self._started()
                    assert process.stdin
                    assert process.stdout
                    print(json.dumps(question), file=process.stdin, flush=True)
                    reply = dict(json.loads(process.stdout.readline()))
            finally:
                if reply is None:  # After an interrupt too, or its answer would be taken for the next one's.
                    self.stop()
            return reply

    def _started(self) -> "subprocess.Popen[str]":
        command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()
            with suppress(OSError):
                process.communicate()


_WORKERS: dict[int, _Worker] = {}  # By our process's id, since a fork must not share its parent's.


def _worker() -> _Worker:
    return _WORKERS.setdefault(os.getpid(), _Worker())


atexit.register(lambda: _worker().stop())


def ask(claims: Sequence[Proposition], budget: Budget, method: str, units: float) -> Answer:
    """Whether some values of the atoms meet all the claims."""
    atoms = sorted({atom for claim in claims for each in signs_in(claim) for atom in each.term.atoms})
    names = {atom: f"x{at}" for at, atom in enumerate(atoms)}
    script = "".join(f"(declare-const {name} Real)" for name in names.values())
    script += "".join(f"(assert {_proposition(claim, names)})" for claim in claims)
    budget.spend(UNITS_PER_QUESTION + len(script) / 100)
    units = min(units, budget.left)
    reply = _worker().ask((script, method, int(units * COUNTS_PER_UNIT) + 1, LEAST_SECONDS + units / 2000))
    if reply is None:
        budget.by_clock = True
        budget.spend(10 * units)
        return Answer("unknown", {})
    budget.spent += min(reply["spent"] / COUNTS_PER_UNIT, units)
    return Answer(reply["status"], {atom: Fraction(reply["values"].get(names[atom], 0)) for atom in atoms})


def _proposition(claim: Proposition, names: dict[Atom, str]) -> str:
    if isinstance(claim, Sign):
        op = {"≥": ">=", ">": ">", "=": "=", "≠": "distinct"}[claim.op]
        return f"({op} {_term(claim.term, names)} 0.0)"
    parts = " ".join(_proposition(part, names) for part in claim.parts)
    return f"({claim.op} {'true' if claim.op == 'and' else 'false'} {parts})"


def _term(term: Term, names: dict[Atom, str]) -> str:
    products = (
        f"(* {_number(factor)} {' '.join(names[atom] for atom, k in monomial for _ in range(k)) or '1.0'})"
        for monomial, factor in term
    )
    return f"(+ 0.0 {' '.join(products)})"


def _number(value: Fraction) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return f"(- {size})" if value < 0 else size
