"""An instance worth keeping, and its file."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from ...._base import limits
from ...._base.checks import non_negative, whole, within
from ...._base.errors import InputError
from ...._base.files import Json, read_json, strict_json, write_text
from ....mdps import TabularMDP
from ...statements.claims import Arguments, Claim
from ..instances.choices import Value
from . import spelling
from .codec import decode, encode

FOLDER = Path(".gammaregret/witnesses")
LONGEST_LINE = 1000

Kind = Literal["counterexample", "tightest", "error"]


class FailingTrial(NamedTuple):
    seed: int  # Of its `rng`.
    sides: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Witness:
    """Trial k of `trials` calls the claim with `arguments` and `rng=numpy.random.default_rng(seed + k)`."""

    claim: str
    kind: Kind
    arguments: Arguments
    summary: str
    seed: int = 0
    trials: int = 1
    file: str | None = None  # That defines the claim, unless it is in the ledger.
    choices: Sequence[Value] | None = None  # From which Hypothesis builds the arguments.
    path: Path | None = None
    confirmed: str | None = None  # How a counterexample was told from rounding.
    notes: Sequence[str] = ()  # What was passed to `hypothesis.note`.
    trial: FailingTrial | None = None  # Of a random claim. The notes are then those of this trial.
    subject: Json | None = None  # The LaTeX of a formula, or the agent and the options of `check_agent`.
    certified: bool = False  # Exact arithmetic or balls confirm it. Its numbers are integers and Fractions.

    def to_json(self) -> Json:
        plain = {name: getattr(self, name) for name in ("claim", "file", "kind", "summary", "seed", "trials")}
        arguments = {name: encode(value, self.choices is not None) for name, value in self.arguments.items()}
        choices = None if self.choices is None else encode(list(self.choices))
        json.dumps(arguments)  # It refuses an integer of thousands of digits.
        return {
            "format": 1,
            **plain,
            "arguments": arguments,
            "choices": choices,
            "confirmed": self.confirmed,
            "certified": self.certified,
            "notes": list(self.notes),
            "trial": self.trial and self.trial._asdict(),
        } | ({"subject": self.subject} if self.subject else {})

    def save(self, path: str | os.PathLike[str]) -> None:
        write_text(Path(path), strict_json(self.to_json()))

    def __str__(self) -> str:
        lines = [line for each in self.arguments.items() for line in spelling.lines(*each)]
        notes, summary = list(self.notes), self.summary
        if self.trial:
            lines.append(f"One failing trial, with rng = np.random.default_rng({self.trial.seed}):")
            notes = [f"  {line}" for each in [*notes, self.trial.sides] for line in each.splitlines()]
            summary = "" if summary == self.trial.sides else summary
        lines += notes
        clipped = [line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + " …" for line in lines]
        return "\n".join([*clipped, *filter(None, [summary, self.confirmed])])


def load_witness(path: str | os.PathLike[str]) -> Witness:
    try:
        stored = read_json(Path(path))
        if not isinstance(stored, dict) or "arguments" not in stored:
            raise InputError("it has no arguments")
        if stored["format"] != 1:
            raise InputError(f"its format is {stored['format']!r}, and this version reads format 1")
        witness = Witness(
            claim=str(stored["claim"]),
            kind=stored["kind"],
            arguments={name: decode(value) for name, value in stored["arguments"].items()},
            summary=str(stored["summary"]),
            seed=_count("seed", stored["seed"], limits.SEED),
            trials=_count("trials", stored["trials"], limits.TRIALS),
            file=stored["file"] and str(stored["file"]),
            choices=_choices(decode(stored["choices"])),
            path=Path(path),
            confirmed=stored.get("confirmed") and str(stored["confirmed"]),
            certified=stored.get("certified") is True,
            notes=[str(note) for note in stored.get("notes", [])],
            trial=FailingTrial(int(trial["seed"]), str(trial["sides"]))
            if (trial := stored.get("trial"))
            else None,
            subject=dict(stored.get("subject", {})) or None,
        )
        if witness.kind not in get_args(Kind):
            raise InputError(f"its kind must be one of {', '.join(get_args(Kind))}")
        if witness.file is None and witness.claim.startswith("agent/"):
            _require_an_agents(witness.arguments, witness.subject or {})
        return witness
    except (ValueError, TypeError, AttributeError, LookupError, ArithmeticError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a witness: {cause}") from None


def _count(name: str, value: object, most: int) -> int:
    number = int(value) if isinstance(value, float) and value.is_integer() else value
    return limits.require_at_most(whole(name, number, least=0), most, name)


def _choices(choices: object) -> list[Value] | None:
    if choices is None or (
        isinstance(choices, list) and all(isinstance(each, int | float | str | bytes) for each in choices)
    ):
        return choices
    raise InputError("its choices must be a list of numbers and strings")


def _require_an_agents(arguments: Arguments, subject: Json) -> None:
    """What `check_agent` saves says how to run the check, and no strategy stands behind it."""
    if not isinstance(arguments["mdp"], TabularMDP):
        raise InputError("its mdp is no MDP")
    _count("steps", arguments["steps"], limits.STEPS)
    _count("planned", arguments.get("planned") or 0, limits.STEPS)
    within("p", subject.get("p", 0), 0, 1)
    non_negative("tolerance", subject.get("tolerance", 0))
    float(subject.get("bound", 0))
    for role in ("agent", "like"):
        if not isinstance(subject.get(role), str | dict | None):
            raise InputError(f"its {role} must be the name of an agent")
        decode(subject.get(role))


def claim_file(claim: Claim) -> str | None:
    return Path(os.path.relpath(claim.file)).as_posix() if claim.file else None


def witness_path(folder: Path, claim: Claim, kind: Kind) -> Path:
    """A name that does not spell the id in full, or that another claim has taken, gets a mark of the id."""
    plain, marked = _paths(folder, claim, kind)
    spelt = re.fullmatch(r"[\w=-][\w.=-]{0,59}(/[\w=-][\w.=-]{0,59})*", claim.id)
    if not spelt or claim.id.endswith((".tightest", ".error")):
        return marked
    with contextlib.suppress(OSError, ValueError):
        return plain if _is_of(claim, load_witness(plain)) else marked
    return plain


def saved_counterexample(folder: Path, claim: Claim) -> Witness | None:
    for path in reversed(_paths(folder, claim, "counterexample")):
        with contextlib.suppress(OSError, ValueError):
            if _is_of(claim, witness := load_witness(path)):
                return witness
    return None


def _paths(folder: Path, claim: Claim, kind: Kind) -> tuple[Path, Path]:
    parts = [*(claim_file(claim) or "").removesuffix(".py").split("/"), *claim.id.split("/")]
    words = [
        re.sub(r"[^\w.=-]|^\.", "_", part).encode()[:200].decode(errors="ignore") for part in parts if part
    ]
    *folders, name = words or ["_"]
    identity = [claim_file(claim), claim.id, *filter(None, [_mark(claim.subject)])]
    mark = hashlib.sha256(ascii(identity).encode()).hexdigest()[:8]
    ending = ".json" if kind == "counterexample" else f".{kind}.json"
    return folder.joinpath(*folders, name + ending), folder.joinpath(*folders, f"{name}-{mark}{ending}")


def _is_of(claim: Claim, witness: Witness) -> bool:
    same_agent = _mark(witness.subject) in (None, _mark(claim.subject))
    return same_agent and (witness.claim, witness.file) == (claim.id, claim_file(claim))


def _mark(subject: Json | None) -> str | None:
    return (subject or {}).get("mark")
