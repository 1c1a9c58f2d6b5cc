"""A claim that is written in LaTeX."""

import inspect
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

from ..._base.files import Json
from ..formulas.formula import Formula
from ..formulas.reading.reader import read_formula
from ..formulas.wording import TEXT, chains
from ..formulas.wording import given as facts_in_words
from .bounds import Bound
from .claims import Arguments, Budget, Claim, Regimes, Seen, claim


class _Written:
    """Stands where a function claim has its function: it has a name, a docstring and a module."""

    def __init__(self, name: str, says: str, module: Mapping[str, Any]):
        self.__name__, self.__doc__, self.__globals__ = name, says, module

    def __call__(self, **symbols: object) -> NoReturn:
        raise TypeError("a formula is no function: to try it on an instance, give it `examples=[…]`")


def formula(
    id: str,
    statement: str,
    given: str | Sequence[str] = (),
    *,
    says: str = "",
    source: str = "",
    expected: str | None = None,
    uses: Sequence[str] = (),
    examples: Sequence[Arguments] = (),
    budget: Budget | None = None,
    bound: Bound | None = None,
    regimes: Regimes | None = None,
    note: str = "",
    seen: Seen = "",
    label: str | Sequence[str] = (),
    partial: str = "",
) -> Claim:
    """The claim that `statement` holds wherever the facts in `given` do. docs/formulas.md has the notation.

    `says` states it in words, as a docstring would. The other options are those of `claim`.
    """
    latex = {"formula": statement, "given": [given] if isinstance(given, str) else list(given)}
    options: dict[str, Any] = {"source": source, "expected": expected, "uses": uses, "examples": examples}
    options |= {"budget": budget, "bound": bound, "regimes": regimes, "note": note, "seen": seen}
    module = sys._getframe(1).f_globals
    return claim_of(
        id, read_formula(statement, given), latex, says, module, label=label, partial=partial, **options
    )


def claim_of(
    id: str, read: Formula, latex: Json | None, says: str = "", module: Mapping[str, Any] = {}, **options: Any
) -> Claim:
    """Its witnesses keep `latex`, from which `replay` can read it again."""
    facts = facts_in_words(read, TEXT, [each for each in read.facts if not each.assumed])
    plain = "; ".join(chains(read.conclusion)) + (f", given {'; '.join(facts)}" if facts else "")
    written = _Written(id, inspect.cleandoc(says) or plain, module)
    return replace(claim(id, **options)(written), formula=read, subject=latex)
