"""A statement and its facts, as LaTeX, read into a formula."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...._base.errors import InputError
from ...._base.limits import require_at_most
from ..errors import FormulaError, Place
from ..evaluating.arithmetic import TooLarge
from ..evaluating.evaluator import Evaluator
from ..evaluating.floats import FLOATS
from ..formula import HIDDEN, Formula, Relation, Setting
from ..tree import ZERO, Call, Reduce, Symbol, Tree, children, free_names, walk
from .assumptions import assumed
from .clauses import Clause, clauses
from .declarations import declare
from .expressions import Expressions
from .mdp_spellings import in_our_spelling
from .quantifiers import facts_of, within_ranges
from .relations import relations, set_kind
from .shapes import ANY, sized
from .survey import Survey, root
from .syntax import Syntax, parse
from .unknowns import Choices, Lenient

MOST_FACTS = 100
MOST_TERMS = 2 * 10**6
TALLEST = 200  # Of a tree with its definitions written out.

_SETTING = re.compile(
    r"(?:^|(?<=[;,]))\s*(?:\\text(?:rm)?\s*\{)?\s*(?:an? )?([A-Za-z-]*)\s*MDPs?\s*\}?\s*(?:[;,.]|$)",
    re.IGNORECASE,
)


def read_formula(statement: str, given: str | Sequence[str] = (), choices: Choices | None = None) -> Formula:
    """Raises `InputError`, or `FormulaError` if there is a place. With `choices`, terms may be unknown."""
    texts = [given] if isinstance(given, str) else given
    if not (isinstance(texts, Sequence) and all(isinstance(text, str) for text in (statement, *texts))):
        raise InputError("a formula is a string of LaTeX, and `given` is such a string or a list of them")
    try:
        setting, facts = read_facts(texts, lenient := choices is not None)
        stated = [clause for each in parse(statement, lenient=lenient) for clause in clauses(each)]
        return _formula(setting, stated, facts, Place(statement, 0, len(statement)), choices)
    except RecursionError:
        raise InputError(f"this formula and its definitions are deeper than the limit of {TALLEST}") from None


def read_expression(text: str) -> tuple[Tree, Formula]:
    """An expression of numbers with no relation, and a formula that holds its variables."""
    statement, *more = parse(text)
    if more or statement.kind in ("chain", "list", "for"):
        raise FormulaError("expected one expression, with no relation", (more or [statement])[0].place)
    place = statement.place
    parts = (statement, Syntax("sign", place, "≥"), Syntax("number", place, "0"))
    formula = _formula("", [Clause(Syntax("chain", place, parts=parts))], [], place)
    return formula.conclusion[0].left, formula


def read_facts(texts: Sequence[str], lenient: bool) -> tuple[Setting, list[Clause]]:
    require_at_most(len(texts), MOST_FACTS, "the number of facts")
    setting: Setting = ""
    facts: list[Clause] = []
    for text in texts:
        for found in _SETTING.finditer(text):
            kind = found[1].lower()
            if kind not in ("discounted", "episodic") or setting not in ("", kind):
                raise FormulaError(
                    "expected either “discounted MDP” or “episodic MDP”", Place(text, *found.span())
                )
            setting = "discounted" if kind == "discounted" else "episodic"
        blanked = _SETTING.sub(lambda found: " " * len(found[0]), text)
        if blanked.strip(" \n;"):
            facts += [clause for each in parse(blanked, text, lenient) for clause in clauses(each)]
    require_at_most(len(facts), MOST_FACTS, "the number of facts")
    return setting, facts


def _formula(
    setting: Setting, stated: list[Clause], facts: list[Clause], whole: Place, choices: Choices | None = None
) -> Formula:
    for clause in stated:
        if wrong := [sign for sign in clause.chain.parts[1::2] if sign.text == ":="]:
            raise FormulaError("a definition is a fact: move it to `given`", wrong[0].place)
    facts = [*facts, *dict.fromkeys(fact for clause in stated for fact in _own_facts(clause))]
    if setting:
        stated, facts = in_our_spelling(stated, facts)
    facts += _last_values([*stated, *facts]) if setting == "episodic" else []
    nodes = [part for clause in (*stated, *facts) for part in clause if part]
    reader = Lenient(Survey(nodes, setting), choices) if choices else Expressions(Survey(nodes, setting))
    names, facts = reader.names, declare(reader, facts)
    names.unbounded = {
        fact.sides[0].factors[0].text for fact in facts if fact.sides[1].letter == r"\mathbb{R}"
    }
    for key in (*["S", "A"] * bool(setting), *["H"] * (setting == "episodic"), *names.equations):
        names.symbol(key, ())
    known = dict(names.variables)
    conclusion = [relation for clause in stated for relation in relations(reader, clause)]
    if not conclusion or any(names.variables[name].kind != each.kind for name, each in known.items()):
        raise FormulaError("expected a statement that compares two sides", whole)
    given = []
    for clause in facts:
        found = list(facts_of(reader, clause, conclusion))
        if any(each.op in HIDDEN for each in found):
            raise FormulaError("a fact cannot hide a constant: give it a name", clause.chain.place)
        given += [each for each in found if not _says_symmetric(reader, each)]
    given = list(within_ranges(given, conclusion))
    given += reader.facts() if isinstance(reader, Lenient) else []
    given = [*dict.fromkeys(given), *assumed(reader, conclusion, given)]
    formula = Formula(tuple(conclusion), tuple(given), names.variables, names.definitions, setting)
    return _checked(
        _with_sizes(_without_unused(formula), names.dimensions, whole), frozenset(names.equated), whole
    )


def _own_facts(clause: Clause) -> Iterator[Clause]:
    """What stands before ⟹ in the conclusion, or after “for”."""
    for part in filter(None, (clause.premise, clause.indices)):
        if any(item.kind == "chain" for item in part.items):
            last = max(at for at, item in enumerate(part.items) if item.kind == "chain")
            yield from clauses(replace(part, parts=part.items[: last + 1]))


def _last_values(everything: Sequence[Clause]) -> list[Clause]:
    """V_{H+1} is 0, also for values that the facts bring in."""

    def name(node: Syntax, *stages: str) -> str:
        episode = node.sup is not None and node.sup.place.words[:1] in "kt"
        own = node.kind == "name" and root(node.text) in ("V", "Q") and (node.sup is None or episode)
        return (
            node.text + "^k" * episode
            if own and node.sub and node.sub.place.words.replace(" ", "") in stages
            else ""
        )

    settled = {name(each.sides[0].factors[0], "H+1") for each in everything[1:]}
    used = [name(node, "h+1", "H+1") for each in everything for node in each.chain.walk()]
    missing = [each for each in dict.fromkeys(used) if each and each not in settled]
    return [clause for each in missing for clause in clauses(parse(f"{each}_{{H+1}} := 0")[0])]


def _says_symmetric(reader: Expressions, fact: Relation) -> bool:
    sides = sorted((fact.left, fact.right), key=lambda side: isinstance(side, Call))
    mirrored = fact.op == "=" and isinstance(sides[0], Symbol) and sides[1] == Call("transpose", (sides[0],))
    return mirrored and set_kind(reader, sides[0], "symmetric")


def _without_unused(formula: Formula) -> Formula:
    """An index that only facts quantify was taken for a variable at first."""
    used = [name for each in (*formula.conclusion, *formula.facts) for name in each.names]
    used = formula.reached([*used, *formula.definitions])
    sizes = [size for tree in formula.trees for node in walk(tree) for size in node.shape]
    among = [value for each in formula.variables.values() for value in each.among]
    used = formula.reached([*used, *free_names(*sizes, *among)])
    return replace(
        formula, variables={name: each for name, each in formula.variables.items() if name in used}
    )


def _with_sizes(formula: Formula, dimensions: Sequence[Tree], whole: Place) -> Formula:
    """An I that has met no other matrix takes the only dimension that there is."""

    def finished(tree: Tree) -> Tree:
        if not any(ANY in node.shape for node in walk(tree)):
            return tree
        if len(dimensions) != 1:
            raise FormulaError("the size of I or of the vector of ones is unclear: write I_d", whole)
        return sized(tree, dimensions[0])

    def relation(each: Relation) -> Relation:
        return replace(each, left=finished(each.left), right=finished(each.right))

    definitions = {
        name: replace(each, body=finished(each.body)) for name, each in formula.definitions.items()
    }
    conclusion, facts = (tuple(map(relation, each)) for each in (formula.conclusion, formula.facts))
    return replace(formula, conclusion=conclusion, facts=facts, definitions=definitions)


def _checked(formula: Formula, equated: frozenset[str], whole: Place) -> Formula:
    heights: dict[str, int] = {}

    def height(tree: Tree) -> int:
        below = [height(child) for child in children(tree)]
        if isinstance(tree, Symbol) and tree.name in formula.definitions:
            if tree.name not in heights:
                heights[tree.name] = 0
                heights[tree.name] = max(map(height, formula.definitions[tree.name].trees))
            below.append(heights[tree.name] + 2)
        return 1 + max(below, default=0)

    if max(map(height, [ZERO, *formula.trees])) > TALLEST:
        raise FormulaError(f"with its definitions, this is deeper than the limit of {TALLEST}", whole)
    sums = [node for tree in formula.trees for node in walk(tree) if isinstance(node, Reduce)]
    for each in (each for each in sums if not free_names(each.low, each.high)):
        with np.errstate(all="ignore"), suppress(TooLarge):
            if Evaluator(formula, FLOATS, {}).value(Call("-", (each.high, each.low)))[0] >= MOST_TERMS:
                raise FormulaError(f"a sum has more terms than the limit of {MOST_TERMS:,}", whole)
    return replace(formula, equated=equated)
