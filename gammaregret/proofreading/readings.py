"""The ways in which a step can be read. What is ambiguous is read in each way, but alike throughout."""

import re
from collections import Counter
from itertools import chain
from typing import NamedTuple

from .._base.errors import InputError
from ..theory.formulas.errors import Ambiguous, FormulaError
from ..theory.formulas.formula import Formula
from ..theory.formulas.reading.reader import read_formula
from ..theory.formulas.reading.syntax import parse
from ..theory.formulas.reading.unknowns import Choices
from ..theory.formulas.tree import Call, Reduce, Symbol, walk
from .contexts import symbols

MOST_READINGS = 8
MOST_EDITS = 40  # Of the text, for one reading.
_IN_A_NAMED_SET = re.compile(r"[^=<>]+\\in\s*(\\mathcal\s*\{?[A-Z])[^=<>]*")


class Reading(NamedTuple):
    formula: Formula
    latex: str  # With what was ambiguous written out.
    facts: tuple[str, ...]
    unknowns: bool  # Whether terms were allowed to be unknown.
    doubt: str  # Why a counterexample to it may be none to the step.


def readings(latex: str, facts: tuple[str, ...], unknowns: bool) -> list[Reading]:
    """Raises `InputError` if there is none."""
    found: list[Reading] = []
    pending, errors = [frozenset[str]()], []
    for others in pending:
        choices = Choices(others)
        try:
            reading = _reading(latex, facts, choices, unknowns)
            found += [reading] * all(each.formula != reading.formula for each in found)
        except InputError as error:
            errors.append(error)
        more = (others | {kind} for kind in sorted(choices.met))
        pending += [each for each in more if each not in pending][: max(MOST_READINGS - len(pending), 0)]
    if not found:
        raise errors[0]
    return [each for each in found if not has_an_idle_power(each.formula)] or found


def with_vectors(latex: str, facts: tuple[str, ...]) -> list[Reading]:
    r"""In ‖θ − ηg‖ or ⟨u, v⟩, the last factor of each term is taken for a vector of any length."""
    try:
        nodes = parse(latex, lenient=True)[0].walk()
        terms = [part for node in nodes if node.text in ("‖‖", "⟨⟩") for part in node.parts]
        for term in terms:
            terms += term.parts if term.kind in ("+", "-", "neg") else ()
        names = dict.fromkeys(last.place.words for each in terms if (last := each.factors[-1]).kind == "name")
        length = next((each for each in "dDpq" if each not in symbols(" ".join((latex, *facts)))), "d")
        declared = tuple(rf"{name} \in \mathbb{{R}}^{length}" for name in names)
        return readings(latex, (*declared, *facts), unknowns=False)[:1] if declared else []
    except InputError:
        return []


def has_an_idle_power(formula: Formula) -> bool:
    """As U^μ is, where neither letter stands anywhere else. That is a name, and may be negative."""
    nodes = [node for tree in formula.trees for node in walk(tree)]
    powers = [node.args for node in nodes if isinstance(node, Call) and node.op == "^"]
    names = [(a.name, b.name) for a, b in powers if isinstance(a, Symbol) and isinstance(b, Symbol)]
    others = Counter(node.name for node in nodes if isinstance(node, Symbol)) - Counter(chain(*names))
    bound = {node.index for node in nodes if isinstance(node, Reduce)}
    return any(not {*pair} & {*others, *bound} for pair in names)


def _reading(latex: str, facts: tuple[str, ...], choices: Choices, unknowns: bool) -> Reading:
    """With unknown terms allowed, a fact that cannot be read is left out."""
    texts, doubt = [latex, *facts], ""
    for _ in range(MOST_EDITS):
        try:
            formula = read_formula(texts[0], texts[1:], choices if unknowns else None)
        except FormulaError as error:
            if error.place.text not in texts:
                raise
            at = texts.index(error.place.text)
            if isinstance(error, Ambiguous):
                texts[at] = _written_out(error, choices)
            elif at and unknowns:
                fact = texts.pop(at)
                # To be in a set says nothing, if nothing else speaks of that set.
                named = _IN_A_NAMED_SET.fullmatch(fact)
                if not named or any(named[1] in each for each in texts):
                    doubt = f"the fact “{fact}” cannot be read: {error.cause}"
            else:
                raise
        else:
            lawful = "we do not know all the laws of its expectations, chances, norms or other unknown terms"
            return Reading(formula, texts[0], tuple(texts[1:]), unknowns, doubt or lawful * choices.lawful)
    raise InputError("it is ambiguous in too many places")


def _written_out(error: Ambiguous, choices: Choices) -> str:
    text, start, end = error.place
    chosen = error.readings[0 if choices.first(f"spelling of {error.kind}") else -1]
    return text[:start] + chosen.strip("“”") + " " + text[end:]
