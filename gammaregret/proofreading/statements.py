"""Which formulas of a statement are its facts, and which its conclusion.

The last is the conclusion, and those before it are facts. So is one that follows “where” or “for”. One that
only “and” parts from the conclusion, after a “then”, belongs to it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..latex import Statement
from ..latex.steps import facts_in
from ..latex.tidying import joined
from ..latex.transcript import Math, Transcript

_QUALIFIES = re.compile(r"\b(where|with|for|if|when|whenever|provided|once|given|as long as)\b[^.]*$", re.I)
_CONCLUDES = re.compile(r"\b(then|have|holds?|satisf\w+|is|are|get|obtain|follows?)\b", re.I)
_JOINS = re.compile(r"[\s,;]*(and|\\item(\[.*\])?)?\s*")

_SAYS = {"positive": "> 0", "nonnegative": r"\ge 0", "integer": r"\in \mathbb{Z}"}
_SYMBOL = r"(?:\\[A-Za-z]+|[A-Za-z])(?:_(?:\w|\{\w+\}))?"
_SYMBOLS = rf"(?P<symbols>\${_SYMBOL}(?:(?:,\s*|\$(?:,|,? and) \$){_SYMBOL})*\$)"
_NOUN = "(?: reals?)?(?: (?:number|constant|scalar|integer)s?)?"
_KIND = rf"(?: (?:an?|any|all|every|each|two))? (?P<kind>(?:positive|non-?negative){_NOUN}|integers?)"
_IN_WORDS = (
    re.compile(rf"\b(?:[Ff]or|[Gg]iven|[Ff]ix){_KIND} {_SYMBOLS}"),
    re.compile(rf"\b(?:[Ll]et|[Ii]f|where|that) {_SYMBOLS} (?:be|is|are){_KIND}(?=[.,]| and| such| with)"),
)


class Parts(NamedTuple):
    facts: list[Math]
    conclusion: list[Math]


def facts_in_words(statement: Statement, transcript: Transcript) -> Iterator[str]:
    """As in “for positive numbers a and b”, or “let n be an integer”."""
    pieces = transcript.between(*statement.extents[0][:2])
    text = " ".join(
        "".join(f"${joined(each.tokens)}$" if isinstance(each, Math) else each for each in pieces).split()
    )
    for found in (found for pattern in _IN_WORDS for found in pattern.finditer(text.replace("~", " "))):
        for symbol in re.findall(_SYMBOL, found["symbols"].replace(" and ", "")):
            yield from (
                f"{symbol} {says}" for word, says in _SAYS.items() if word in found["kind"].replace("-", "")
            )


def parts_of(statement: Statement, transcript: Transcript) -> Parts:
    formulas: list[Math] = []
    prose = [""]  # Before each.
    for piece in transcript.between(*statement.extents[0][:2]):
        if isinstance(piece, Math) and facts_in(piece):
            formulas.append(piece)
            prose.append("")
        else:
            prose[-1] += piece if isinstance(piece, str) else " x "
    last = len(formulas) - 1
    while (
        last > 0
        and (start := _start_of_group(prose, last)) > 0
        and _is_a_qualifier(formulas[start], prose[start])
    ):
        last = start - 1
    first = _start_of_group(prose, last)
    if first < 0 or not (_CONCLUDES.search(prose[first]) or formulas[first].is_display):
        first = last
    return Parts([*formulas[: max(first, 0)], *formulas[last + 1 :]], formulas[max(first, 0) : last + 1])


def _start_of_group(prose: list[str], last: int) -> int:
    while last > 0 and _JOINS.fullmatch(prose[last]):
        last -= 1
    return last


def _is_a_qualifier(math: Math, before: str) -> bool:
    """It is in the sentence of the formula before it."""
    found = _QUALIFIES.search(before)
    if found is None or _CONCLUDES.search(found[0]) or re.search(r"\.\s", before):
        return False
    return not _CONCLUDES.search(before[: found.start()]) and (not math.is_display or found[1] == "where")
