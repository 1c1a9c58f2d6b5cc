"""A sum that misuses its index. That shows in the writing, so it is found inside unknown terms too."""

from collections import Counter
from collections.abc import Iterator

from .._base.errors import InputError
from ..theory.formulas.reading.survey import USUAL_INDICES, letters
from ..theory.formulas.reading.syntax import Syntax, parse
from ..theory.formulas.tree import Symbol
from ..theory.formulas.typesetting import as_text
from .slips import Slip

SUMS = ("sum", "prod")


def misused_index(latex: str) -> Slip | None:
    try:
        step = parse(latex, lenient=True)[0]
    except InputError:
        return None
    sums = list(_sums(step))
    for index, operator, _ in sums:
        if operator.sup and index in _bare(operator.sup):
            return Slip(1, f"the index {_name(index)} of a sum is also its limit: give one another letter")
    idle = [(index, body) for index, _, body in sums if not _is_used(index, body)]
    inside = Counter(letter for _, body in idle for each in body for letter in letters(each))
    for index, body in idle:
        scripts = {letter for each in body for node in each.walk() if node.sub for letter in _bare(node.sub)}
        strays = [each for each in scripts & set(USUAL_INDICES) if inside[each] == letters(step).count(each)]
        bound = {
            letter
            for each in body
            for node in each.walk()
            if node.kind == "operator"
            for letter in letters(node)
        }
        if len(strays) == 1 and strays[0] not in bound:
            edit = f"write {_name(index)} for {_name(strays[0])} in its terms"
            return Slip(5, f"a sum over {_name(index)} never uses it: {edit}")
    return None


def _sums(step: Syntax) -> Iterator[tuple[str, Syntax, tuple[Syntax, ...]]]:
    """Each that counts from a start, as in `i = 1`: its index, its sign, and the rest of its term."""
    for term in (node for node in step.walk() if node.kind == "term"):
        for at, node in enumerate(term.parts):
            if node.kind == "operator" and node.text in SUMS and node.sub and node.sub.kind == "chain":
                index, sign, *_ = node.sub.parts
                if index.letter and sign.text == "=":
                    yield index.text, node, term.parts[at + 1 :]


def _is_used(index: str, body: tuple[Syntax, ...]) -> bool:
    """We cannot tell, where some of it is not parsed."""
    return any(node.text == index or node.kind == "opaque" for each in body for node in each.walk())


def _bare(script: Syntax) -> list[str]:
    """Its letters that stand for themselves, as in `k + 1`, and unlike those of `t_k` or `n(t)`."""
    if script.kind in ("+", "-", "list"):
        return [letter for each in script.parts for letter in _bare(each)]
    return [script.text] if script.letter else []


def _name(letter: str) -> str:
    return as_text(Symbol(letter))
