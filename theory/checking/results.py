"""How a claim ended."""

import textwrap
from dataclasses import dataclass, field
from typing import NoReturn

from ..._base.files import Json
from ..statements.claims import Claim, Verdict
from .trials.evidence import Figures
from .trials.ranges import Ranges, in_words
from .witnesses.witness import Witness

UNBROKEN = (Verdict.PROVED, Verdict.SURVIVED, Verdict.VACUOUS, Verdict.DOUBTED)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result:
    claim: Claim
    verdict: Verdict
    instances: int = 0  # That met the hypotheses.
    informative_generated: int = 0
    informative_stored: int = 0
    tightness: float | None = None
    witness: Witness | None = None  # What broke the claim or, if nothing did, its tightest instance.
    trials: int = 0  # Of all instances that use `rng`.
    failure_limit: float | None = None  # 95% upper confidence limit, on the instance that looked worst,
    failure_allowed: float | None = None  # and that instance's p.
    too_few_trials: bool = False  # Even with no failure, that instance's trials could not confirm p.
    set_aside: int = 0  # Instances on which floating point could not decide. They count nowhere else.
    error: str | None = None
    note: str = ""
    regimes: dict[str, Figures] = field(default_factory=dict)
    by_gamma: dict[str, Figures] = field(default_factory=dict)  # Of a claim that draws an MDP.
    links: dict[str, float | None] = field(default_factory=dict)  # The tightness of each link of a chain.
    drawn: Ranges = field(default_factory=dict)  # Of the instances that met the hypotheses.
    # Of a claim that hides a constant: the least that fits all that was seen, and for each growing parameter
    # the power that the ratio goes as, and its worst ratio on each rung.
    constant: float | None = None
    exponents: dict[str, float | None] = field(default_factory=dict)
    ratios: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    constant_added: bool = False  # Then the ratios are differences.
    depends_on: tuple[str, ...] = ()
    proof: tuple[str, ...] | None = None  # The rules that proved it, in order.

    @property
    def reading(self) -> str | None:
        """A formula and its facts as they were read, with the brackets and the ranges that were assumed."""
        if self.claim.formula is None:
            return None
        from .formulas.orders import reading_of

        return reading_of(self.claim.formula)

    @property
    def scope(self) -> list[str]:
        """Sentences on what a verdict that found nothing does not go beyond."""
        if self.verdict not in UNBROKEN:
            return []
        tried = self.verdict == Verdict.SURVIVED and in_words(self.drawn)
        parts = {"It covers only a part of its statement": self.claim.partial, "Tried": tried}
        return [f"{title}: {text.removesuffix('.')}." for title, text in parts.items() if text]

    @property
    def informative(self) -> int:
        return self.informative_generated + self.informative_stored

    @property
    def as_expected(self) -> bool:
        """A claim that should survive may also be proved."""
        better = (self.verdict, self.claim.expected) == (Verdict.PROVED, Verdict.SURVIVED)
        return (better or self.verdict == self.claim.expected) and self.error is None

    def require(self) -> None:
        """Assert that the claim ended as expected."""
        if not self.as_expected:
            raise AssertionError(str(self))

    def __bool__(self) -> NoReturn:
        raise TypeError("a result has no truth value: call .require(), or look at .verdict")

    def __repr__(self) -> str:
        return f"<Result {self.claim.id}: {self.verdict}>"

    def __str__(self) -> str:
        expected = (
            ""
            if self.as_expected or self.verdict == self.claim.expected
            else f" (expected {self.claim.expected})"
        )
        counts = (
            f"{self.informative:,} of {self.instances:,} instances informative{_tightness(self.tightness)}"
        )
        counts += "" if self.constant is None else f", constant {self.constant:.3g}"
        shows_one = self.witness and self.witness.kind == "tightest" and not (self.reading or self.proof)
        head = f"{self.claim.id}: {self.verdict}{expected}, {counts}" + ". The one that came closest:" * bool(
            shows_one
        )
        groups = [*self.regimes.items(), *self.by_gamma.items()] if self.verdict in UNBROKEN else []
        rows = [
            f"{name}: {row['informative']:,} informative{_tightness(row['tightness'])}"
            for name, row in groups
        ]
        links = self.links.items() if self.verdict in UNBROKEN else ()
        rows += [f"{name}: tightness {tightness:.3g}" for name, tightness in links if tightness is not None]
        return "\n  ".join([head, *self.details(), *rows])

    def details(self) -> list[str]:
        shown = str(self.witness or "")
        error = "" if self.error and self.error in shown else self.error
        if self.proof:
            shown = _under("Proof:", "\n".join(self.proof))
        elif self.reading and self.witness:
            titles = {"counterexample": "Counterexample:", "tightest": "The point that came closest:"}
            shown = _under(titles.get(self.witness.kind, "At this point:"), shown)
        reading = self.reading and _under("Read as:", self.reading)
        return "\n".join(filter(None, [reading, shown, error, self.note, *self.scope])).splitlines()

    def to_json(self) -> Json:
        try:
            witness = self.witness and self.witness.to_json()
        except (TypeError, ValueError):  # The note says why.
            witness = None
        counts = ("instances", "informative", "informative_generated", "informative_stored", "set_aside")
        figures = (
            "trials",
            "tightness",
            "failure_limit",
            "failure_allowed",
            "too_few_trials",
            "regimes",
            "by_gamma",
            "links",
            "drawn",
            "scope",
        )
        return {
            "id": self.claim.id,
            "source": self.claim.source,
            "seen": self.claim.seen,
            "partial": self.claim.partial,
            "statement": self.claim.statement,
            "uses": list(self.claim.uses),
            "expected": str(self.claim.expected),
            "verdict": str(self.verdict),
            "as_expected": self.as_expected,
            **{name: getattr(self, name) for name in (*counts, *figures, "error", "note")},
            "constant": self.constant,
            "constant_added": self.constant_added,
            "depends_on": list(self.depends_on),
            "exponents": self.exponents,
            "ratios": {name: list(map(list, points)) for name, points in self.ratios.items()},
            "reading": self.reading,
            "proof": self.proof and list(self.proof),
            "details": self.details(),
            "witness": witness,
            "witness_file": self.witness.path.as_posix() if self.witness and self.witness.path else None,
        }


def _under(title: str, text: str) -> str:
    return f"{title}\n{textwrap.indent(text, '  ')}"


def _tightness(tightness: float | None) -> str:
    return "" if tightness is None else f", tightness {tightness:.3g}"
