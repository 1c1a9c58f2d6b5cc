"""An MDP and a policy as tables of terms, and the atoms that stand for their values.

The atom `value` is V(s) or V(h, s), `occupancy` is d(s) or d(h, s), and `iterate` is an entry of TᵏV or TᵏQ.
Where the tables are no MDP, or an index is out of range, they have any value.
"""

from collections.abc import Callable
from typing import NamedTuple

from .functions import entry, indicator, over
from .terms import ONE, Atom, Term, fresh

At = tuple[Term, ...]


def sizes(table: Term) -> list[Term]:
    atom = table.atom
    return [atom.args[1], *sizes(atom.args[2])] if atom and atom.op == "table" else []


def over_all(op: str, size: Term, body: Callable[[Term], Term]) -> Term:
    index = fresh("i")
    return over(op, index, ONE, size, body(index.term))


class Process(NamedTuple):
    rewards: Term
    transitions: Term
    gamma: Term
    policy: Term  # 0 stands for the best.

    @property
    def staged(self) -> bool:
        return len(sizes(self.rewards)) == 3

    @property
    def horizon(self) -> Term:
        return sizes(self.rewards)[0]

    @property
    def states(self) -> Term:
        return sizes(self.rewards)[-2]

    @property
    def actions(self) -> Term:
        return sizes(self.rewards)[-1]

    def stage(self, h: Term) -> "Process":
        policy = entry(self.policy, h) if self.policy.parts else self.policy
        return Process(entry(self.rewards, h), entry(self.transitions, h), self.gamma, policy)

    def backup(self, values: Callable[[Term], Term], pair: At) -> Term:
        expected = over_all("sum", self.states, lambda s: entry(self.transitions, *pair, s) * values(s))
        return entry(self.rewards, *pair) + self.gamma * expected

    def chosen(self, q_values: Callable[[Term], Term], state: At) -> Term:
        """The value of the policy's action."""
        if not self.policy.parts:
            return over_all("sup", self.actions, q_values)
        return over_all("sum", self.actions, lambda a: entry(self.policy, *state, a) * q_values(a))

    def applied(self, table: Callable[..., Term], at: At, times: int = 1) -> Term:
        """The Bellman operator, on a V or on a Q."""
        if not times:
            return table(*at)

        def before(*index: Term) -> Term:
            return self.applied(table, index, times - 1)

        if len(at) == 1:
            return self.chosen(lambda a: self.backup(before, (*at, a)), at)
        return self.backup(lambda s: self.chosen(lambda a: before(s, a), (s,)), at)

    def value(self, at: At) -> Term:
        return Atom("value", (*self, *at), "V").term

    def q_value(self, at: At) -> Term:
        if not self.staged:
            return self.backup(lambda s: self.value((s,)), at)
        return indicator("≥", self.horizon - at[0]) * self.backup(lambda s: self.value((at[0] + 1, s)), at)

    def occupancy(self, start: Term, at: At) -> Term:
        return Atom("occupancy", (*self, start, *at), "d").term

    def iterate(self, start: Term, times: Term, at: At) -> Term:
        return Atom("iterate", (*self, start, times, *at), "T").term


def process_of(atom: Atom) -> tuple[Process, At]:
    """And the rest of its arguments."""
    return Process(*atom.args[:4]), atom.args[4:]
