"""The laws of an MDP: Bellman's equations, the range of values, and what occupancies mean.

Each is offered only where the facts plainly make the tables an MDP, with a discount below 1 or with stages.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from ..facts import Facts, Lemma, Scene
from ..functions import entry, inverse, total
from ..logic import ForAll, Proposition, between, both, compare, implies, sign
from ..processes import At, Process, over_all, process_of, sizes
from ..terms import ONE, ZERO, Atom, Term, variable

STAGE, STATE = variable("§h", whole=True), variable("§s", whole=True)  # Only ever quantified.


def _anywhere(facts: Facts, lengths: Iterable[Term]) -> tuple[At, Facts]:
    at: At = ()
    for length in lengths:
        index, facts = facts.within(ONE, length)
        at += (index.term,)
    return at, facts


def _is_stochastic(facts: Facts, table: Term) -> bool:
    *outer, length = sizes(table)
    at, rows = _anywhere(facts, outer)
    index, inner = rows.within(ONE, length)
    each = inner.simplified(entry(table, *at, index.term))
    return inner.signs.positive(each) and rows.simplified(total(index, ONE, length, each)) == ONE


def is_an_mdp(facts: Facts, process: Process) -> bool:
    discounted = both(sign("≥", process.gamma), compare(process.gamma, "<", 1))
    filled = both(*(compare(size, "≥", 1) for size in sizes(process.rewards)))
    tables = [process.transitions, *[process.policy] * bool(process.policy.parts)]
    sound = process.gamma == ONE if process.staged else facts.holds(discounted)
    return sound and facts.holds(filled) and all(_is_stochastic(facts, each) for each in tables)


def processes(atoms: Iterable[Atom], facts: Facts) -> list[Process]:
    """Those whose values stand among or within the atoms."""
    deep = sorted({each for atom in atoms for each in (atom, *atom.inside) if each.op == "value"})
    found = dict.fromkeys(process_of(atom)[0] for atom in deep)
    return [each for each in found if not any(part.loose for part in each) and is_an_mdp(facts, each)]


def in_range(process: Process, at: At) -> Proposition:
    lengths = sizes(process.rewards)
    return both(*(between(1, index, length) for index, length in zip(at, lengths, strict=False)))


def unfolded(atom: Atom) -> Term:
    """The right side of a value's Bellman equation."""
    process, at = process_of(atom)
    return process.chosen(lambda a: process.q_value((*at, a)), at)


def equations(scene: Scene) -> Iterator[Lemma]:
    facts = scene.facts
    for atom in scene.of("value", "iterate"):
        process, at = process_of(atom)
        if atom.op == "iterate":
            yield from _iterates(facts, atom)
        elif is_an_mdp(facts, process):
            claim = implies(in_range(process, at), compare(atom.term, "=", unfolded(atom)))
            yield Lemma("the Bellman equation", facts.tidied(claim))


def _iterates(facts: Facts, atom: Atom) -> Iterator[Lemma]:
    process, (start, times, *at) = process_of(atom)
    later = process.applied(lambda *index: process.iterate(start, times - 1, index), tuple(at))
    for test, value in ((sign("=", times), entry(start, *at)), (sign(">", times), later)):
        claim = implies(both(test, in_range(process, tuple(at))), compare(atom.term, "=", value))
        yield Lemma("the definition of the Bellman operator", facts.tidied(claim))


def _reward_bounds(facts: Facts, process: Process, side: int) -> list[Term]:
    """Terms that side·r is at most."""
    at, inner = _anywhere(facts, sizes(process.rewards))
    reward = entry(process.rewards, *at) * side
    least = inner.signs.lower(-reward).value
    found = [ZERO - least] if isinstance(least, Fraction) else []
    for fact in inner.about(reward.atoms[0]) if reward.atoms else ():
        bound = fact.term + reward
        if fact.op != "≠" and bound.atoms and bound.inside.isdisjoint(each.atoms[0] for each in at):
            found.append(bound)

    def largest(lengths: list[Term], chosen: At) -> Term:
        if not lengths:
            return entry(process.rewards, *chosen) * side
        return over_all("sup", lengths[0], lambda index: largest(lengths[1:], (*chosen, index)))

    return found or [largest(sizes(process.rewards), ())]


def ranges_of_values(atoms: Iterable[Atom], facts: Facts) -> Iterator[ForAll]:
    """A value lies between the sums of the least and of the greatest rewards, and below the optimal one."""
    found = processes(atoms, facts)
    for process in found:
        indices = (STAGE, STATE) if process.staged else (STATE,)
        guard, value = between(1, STATE.term, process.states), process.value(tuple(x.term for x in indices))
        steps = process.horizon + 1 - STAGE.term if process.staged else inverse(1 - process.gamma)
        if process.staged:
            guard = both(guard, between(1, STAGE.term, process.horizon + 1))
        for side in (1, -1):
            for bound in _reward_bounds(facts, process, side):
                yield ForAll(indices, guard, compare(value * side, "≤", bound * steps))
        if process.policy.parts and (best := process._replace(policy=ZERO)) in found:
            yield ForAll(indices, guard, compare(value, "≤", best.value(tuple(x.term for x in indices))))


def occupancies(scene: Scene) -> Iterator[Lemma]:
    facts = scene.facts
    deep = sorted({each for atom in scene.atoms for each in (atom, *atom.inside) if each.op == "occupancy"})
    for atom in deep:
        process, (start, *at) = process_of(atom)
        parts = (*process, start)
        if process.staged or any(each.loose for each in parts) or not is_an_mdp(facts, process):
            continue
        if _is_stochastic(facts, start):
            claims = _of_an_occupancy(process, start, processes(scene.atoms, facts), at[0])
            yield from (Lemma(text, facts.tidied(claim)) for text, claim in claims)


def _of_an_occupancy(
    process: Process, start: Term, others: list[Process], state: Term
) -> Iterator[tuple[str, Proposition]]:
    rest, states = 1 - process.gamma, process.states

    def visits(s: Term) -> Term:
        return process.occupancy(start, (s,))

    def at_start(of: Process) -> Term:
        return over_all("sum", states, lambda s: entry(start, s) * of.value((s,)))

    yield "an occupancy is a distribution", compare(over_all("sum", states, visits), "=", 1)
    if not state.loose:
        first = between(rest * entry(start, state), visits(state), 1)
        yield "an occupancy counts the first step", implies(between(1, state, states), first)
    rewards = over_all("sum", states, lambda s: visits(s) * process.applied(lambda _: ZERO, (s,)))
    yield "a value is the mean reward under the occupancy", compare(rest * at_start(process), "=", rewards)
    for other in others:
        if other != process and not other.staged and other.states == states:
            gains = over_all(
                "sum",
                states,
                lambda s, of=other: (
                    visits(s) * (process.applied(lambda t: of.value((t,)), (s,)) - of.value((s,)))
                ),  # type: ignore[misc]
            )
            yield (
                "the performance difference lemma",
                compare(rest * (at_start(process) - at_start(other)), "=", gains),
            )
