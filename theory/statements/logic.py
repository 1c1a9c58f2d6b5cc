"""Statements that are no single comparison of numbers: a truth value, and a chain of relations."""

from dataclasses import replace
from typing import Unpack

from numpy.typing import ArrayLike

from ..._base.errors import InputError
from .comparison import Comparison, Options, all_of, of_one
from .relation import Symbol, relate, truth

SIGNS: dict[str, tuple[Symbol, bool]] = {  # With whether each is strict.
    **dict.fromkeys(["≤", "<="], ("≤", False)),
    **dict.fromkeys(["≥", ">="], ("≥", False)),
    **dict.fromkeys(["=", "=="], ("=", False)),
    "<": ("≤", True),
    ">": ("≥", True),
}


def holds(condition: ArrayLike, *, steps: ArrayLike | None = None, label: str = "") -> Comparison:
    """The condition is true, or each entry of it is. It has no tightness, so search cannot climb it."""
    return of_one(truth(condition, steps=steps, label=label))


def chain(*terms: ArrayLike, **options: Unpack[Options]) -> Comparison:
    """Each link holds, as in `chain(a, "≤", b, "=", c)`. The signs are ≤, <, =, > and ≥, or <= and >=."""
    sides, signs = terms[::2], terms[1::2]
    if not signs or len(sides) == len(signs) or any(isinstance(side, str) for side in sides):
        raise InputError('chain takes sides with a sign between each two, as in chain(a, "≤", b, "=", c)')
    label, links = options.get("label", ""), []
    for number, (value, sign, bound) in enumerate(zip(sides, signs, sides[1:], strict=False), 1):
        if not isinstance(sign, str) or sign not in SIGNS:
            raise InputError(f"a sign of a chain must be one of {', '.join(SIGNS)}, not {sign!r}")
        symbol, strict = SIGNS[sign]
        options["label"] = f"{label}, " * bool(label) + f"link {number} ({sign if strict else symbol})"
        links.append(of_one(replace(relate(symbol, value, bound, strict=strict, **options), link=number)))
    return all_of(links)
