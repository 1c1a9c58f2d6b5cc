"""The status of one step."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .._base.errors import InputError
from ..records import Finding, Record
from ..theory.checking import Result, check
from ..theory.checking.formulas.search import Refuted, Search
from ..theory.checking.formulas.solver import consult
from ..theory.formulas.errors import FormulaError
from ..theory.formulas.formula import HIDDEN, Formula, Relation
from ..theory.formulas.tree import MIRRORED, Call, Reduce, Symbol, Tree, free_names, walk
from ..theory.formulas.typesetting import as_latex
from ..theory.formulas.wording import reading as in_words
from ..theory.statements.formula_claims import claim_of
from .contexts import Task
from .indices import misused_index
from .readings import Reading, has_an_idle_power, readings, with_vectors
from .slips import Slip, plainly_fails, slip_in

GLANCE, SECOND_LOOK = 0.01, 0.1  # The efforts of the two searches of a step that has no hint.
FEWEST = 20  # Points at which a step must have been tried, if it has a real variable.
MOST_READINGS = 3  # That are tried without a hint.
HOLDS = ("proved", "survived")
IN_THE_UNIT_INTERVAL = (r"\gamma", r"\delta", r"\lambda", r"\alpha", r"\beta", r"\epsilon", "p", "q")


def finding(task: Task, seed: int, effort: str, suggests: bool) -> Finding:
    try:
        with np.errstate(all="ignore"):
            return _verdict(task, seed, effort) if task.checked else _without_a_hint(task, seed, suggests)
    except FormulaError as error:
        why, details = f"it cannot be read: {error.cause}", str(error)
    except InputError as error:
        why = details = str(error)
    except Exception as error:  # One step of a thousand must not cost the author all the others.
        why = details = f"gammaregret failed on it, with {type(error).__name__}: {error}"
    record = Record(id="", verdict="inconclusive", error=why, details=details.splitlines())
    return Finding(status="unread", why=why, record=record if task.checked else None)


def _readings(task: Task) -> list[Reading]:
    """Those in our notation come first, if there is a fact or a hint to say that it is meant."""
    known: list[Reading] = []
    with suppress(InputError):
        known = readings(task.latex, task.facts, unknowns=False) if task.facts or task.checked else []
    guessed = with_vectors(task.latex, task.facts) if task.checked and not known else []
    try:
        lenient = readings(task.latex, task.facts, unknowns=True)
    except InputError:
        if not known:
            raise
        return known
    known = [each for each in known if not has_an_idle_power(each.formula)]
    others = [each for each in lenient if all(each.formula != other.formula for other in known)]
    return [*known, *others, *guessed]


def _checked(reading: Reading, seed: int, effort: str) -> Result:
    latex = None if reading.unknowns else {"formula": reading.latex, "given": list(reading.facts)}
    return check(claim_of("step", reading.formula, latex), seed, effort, witnesses=None)


def _found(result: Result, status: str, why: str = "") -> Finding:
    shown = str(result.witness).splitlines() if result.verdict == "refuted" else result.proof or ()
    return Finding(
        status=status, reading=result.reading, why=why or result.error or result.note, details=list(shown)
    )


def _verdict(task: Task, seed: int, effort: str) -> Finding:
    """It holds if it does under one reading, and is refuted if it is under all."""
    results = []
    for reading in (found := _readings(task)):
        results.append(result := _checked(reading, seed, effort))
        if result.verdict in HOLDS:
            return replace(_found(result, result.verdict), record=Record(**result.to_json()))
        if result.verdict != "refuted" and not reading.unknowns:
            break
    result = next((each for each in results if each.verdict != "refuted"), results[0])
    if result.verdict == "vacuous" and results[0].verdict == "refuted" and not found[0].unknowns:
        result = results[0]
    record = Record(**result.to_json())
    if result.verdict == "refuted" and (doubt := found[0].doubt):
        why = f"it fails as we read it, but {doubt}"
        details = [*in_words(found[0].formula).splitlines(), why]
        record = Record(id="", verdict="inconclusive", reading=result.reading, note=why, details=details)
        return Finding(status="open", reading=result.reading, why=why, record=record)
    status = {"refuted": "refuted", "doubted": "suspect"}.get(result.verdict, "open")
    why = result.witness.summary if result.witness and status == "refuted" else ""
    return replace(_found(result, status, why), record=record)


def _without_a_hint(task: Task, seed: int, suggests: bool) -> Finding:
    found, bare = list[Reading](), list[Reading]()
    with suppress(InputError):
        found = _readings(task) if task.facts else []
    try:
        bare = readings(task.latex, (), unknowns=True)
    except InputError:
        if not found:
            raise
    vectors = with_vectors(task.latex, ())
    for reading in (*found[:MOST_READINGS], *bare[:MOST_READINGS], *vectors):
        if tick := _tick(reading.formula, seed):
            return tick
    found = found or bare
    if slip := misused_index(task.latex) or _slip(bare[:MOST_READINGS]) or _reversed(vectors, seed):
        return Finding(status="suspect", reading=in_words(found[0].formula), why=slip.why, rank=slip.rank)
    hint = _suggestion(found[0], seed) if suggests else ""
    return Finding(
        status="open",
        reading=in_words(found[0].formula),
        why="it needs facts that we were not given",
        hint=hint,
    )


def _slip(bare: Sequence[Reading]) -> Slip | None:
    """Of the first reading, unless another may hold."""
    formulas = [each.formula for each in bare]
    if not (formulas and _is_of_numbers(formulas[0]) and (slip := slip_in(formulas[0]))):
        return None
    return slip if all(map(plainly_fails, filter(_is_of_numbers, formulas[1:]))) else None


def _reversed(vectors: Sequence[Reading], seed: int) -> Slip | None:
    for formula in (each.formula for each in vectors):
        (link, *_) = formula.conclusion
        if link.op not in ("≤", "≥") or set(free_names(link.left)) != set(free_names(link.right)):
            continue
        other = MIRRORED[link.op]
        if _searched(replace(formula, conclusion=(replace(link, op=other),)), seed, SECOND_LOOK):
            return Slip(2, f"the reverse always holds, for vectors: write {other} for {link.op}")
    return None


def _is_of_numbers(formula: Formula) -> bool:
    (link, *_) = formula.conclusion
    plain = all(each.kind == "distribution" or not each.shape for each in formula.variables.values())
    return (
        plain and not (link.left.shape or link.right.shape or formula.definitions) and link.op not in HIDDEN
    )


def _tick(formula: Formula, seed: int) -> Finding | None:
    """Nobody asked about this step, so the prover gets it only if it has no sum, which is soon settled."""
    if not _searched(formula, seed, GLANCE) or not (search := _searched(formula, seed + 1, SECOND_LOOK)):
        return None
    try:
        quick = not (
            formula.setting or search.undefined or any(isinstance(node, Reduce) for node in _nodes(formula))
        )
        proof = consult(search, 0.1, met=False).proof if quick else None
    except Refuted:
        return None
    if not proof and sum(fact.op == "=" and not fact.assumed for fact in formula.facts) > 1:
        return None  # The search meets several equations at few kinds of point, so that says little.
    why = "wherever both sides are defined" * bool(search.undefined)
    return Finding(
        status="proved" if proof else "survived", reading=in_words(formula), why=why, details=proof or ()
    )


def _searched(formula: Formula, seed: int, effort: float) -> Search | None:
    """If it survives with something at stake: its sides differ, and it was tried at enough points."""
    if any(_is_idle(link, formula) for link in formula.conclusion) or _is_hopeless(formula):
        return None
    search = Search(formula, np.random.default_rng(seed), effort)
    try:
        search.run()
    except Refuted:
        return None
    enough = search.instances >= (FEWEST if set(formula.variables) - set(formula.sizes) else 1)
    return search if enough and not search.uncertified else None


def _is_idle(link: Relation, formula: Formula) -> bool:
    """It hides a constant, says again what one side or one fact says, or waits for two reals to be equal."""
    equated = [
        node for tree in link.trees for node in walk(tree) if isinstance(node, Call) and node.op == "="
    ]
    if any(
        name in formula.variables and formula.variables[name].kind == "real" for name in free_names(*equated)
    ):
        return True
    repeated = any(
        (fact.op, fact.left, fact.right) == (link.op, link.left, link.right) for fact in formula.facts
    )
    return link.op in HIDDEN or link.left == link.right or repeated


def _is_hopeless(formula: Formula) -> bool:
    """It fails at once, and no fact speaks of it, or of some unknown that only one side has."""
    (link, *_), facts = formula.conclusion, [each for each in formula.facts if not each.assumed]
    spoken = {name for fact in facts for name in fact.names} - set(formula.sizes)
    loose = (set(free_names(link.left)) ^ set(free_names(link.right))) - spoken - set(formula.sizes)
    return _is_of_numbers(formula) and bool(loose or not facts) and plainly_fails(formula)


def _nodes(formula: Formula) -> Iterator[Tree]:
    return (node for link in formula.conclusion for side in (link.left, link.right) for node in walk(side))


def _suggestion(reading: Reading, seed: int) -> str:
    """The usual signs of its numbers, if it holds with them, and without those that it does not need."""

    def holds(facts: list[str]) -> bool:
        with suppress(InputError):
            again = readings(reading.latex, (*reading.facts, *facts), reading.unknowns)[0]
            return _searched(again.formula, seed, SECOND_LOOK) is not None
        return False

    guesses = list(_usual_ranges(reading.formula))
    if not (0 < len(guesses) <= 8 and reading.formula.conclusion[0].op != "=" and holds(guesses)):
        return ""
    for guess in reversed(guesses):
        if holds(fewer := [each for each in guesses if each != guess]):
            guesses = fewer
    return "; ".join(guesses)


def _usual_ranges(formula: Formula) -> Iterator[str]:
    symbols = {
        node.name: node
        for node in _nodes(formula)
        if isinstance(node, Symbol) and node.name in formula.variables
    }
    for name, symbol in symbols.items():
        if (
            formula.variables[name].kind == "real"
            and not any(isinstance(each, Call) for each in symbol.indices)
            and "omega" not in as_latex(symbol)
        ):
            yield f"{as_latex(symbol)} > 0"
            yield from [f"{as_latex(symbol)} < 1"] * (name in IN_THE_UNIT_INTERVAL)
