"""Values, greedy policies and occupancies of a finite MDP, in any arithmetic."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from .arithmetic import Arithmetic, Array
from .arrays import contracted, entropy, identity, softmax

MOST_IMPROVEMENTS = 40


def average(numbers: Arithmetic, policy: Array, table: Array, after: int = 0) -> Array:
    """Over the action, which has `after` axes behind it."""
    return numbers.fold("sum", policy.reshape(policy.shape + (1,) * after) * table, -1 - after)


def pair_chain(transitions: Array, policy: Array) -> Array:
    """The chance to go from (s, a) to (s', a'), as a matrix."""
    chances = transitions[..., None] * policy[..., None, None, :, :]
    pairs = policy.shape[-2] * policy.shape[-1]
    return chances.reshape(*chances.shape[:-4], pairs, pairs)


def on_pairs(numbers: Arithmetic, matrix: Array, table: Array, rank: int) -> Array:
    own = table.shape[-rank:]
    product = contracted(numbers, matrix, table.reshape(*table.shape[:-rank], own[0] * own[1], -1), (2, 2))
    return product.reshape(*product.shape[:-2], *own)


def greedy(numbers: Arithmetic, q_values: Array) -> Array:
    """It takes the first of the best actions."""
    best, columns, left = numbers.fold("max", q_values, -1), [], numbers.constant(Fraction(1))
    for action in range(q_values.shape[-1]):
        own, rivals = q_values[..., action], np.delete(q_values, action, -1)
        rival = numbers.fold("max", rivals, -1) if rivals.size else best - 1
        columns.append(left * numbers.entrywise["≤"](rival, own))
        left = left - columns[-1]
    return np.stack(columns, axis=-1)


@dataclass(frozen=True)
class Model:
    numbers: Arithmetic
    rewards: Array  # [S, A]
    transitions: Array  # [S, A, S]
    gamma: Array

    def expected(self, values: Array) -> Array:
        return self.numbers.fold("sum", self.transitions * values[..., None, None, :], -1)

    def backup(self, values: Array) -> Array:
        return self.rewards + self.gamma[..., None, None] * self.expected(values)

    def state_values(self, q_values: Array, policy: Array | None) -> Array:
        """With no policy, those of the best action."""
        return (
            self.numbers.fold("max", q_values, -1)
            if policy is None
            else average(self.numbers, policy, q_values)
        )

    def best_policy(self, q_values: Array) -> Array:
        return greedy(self.numbers, q_values)


class Discounted(Model):
    def _system(self, policy: Array) -> Array:
        chain = average(self.numbers, policy, self.transitions, after=1)
        return identity(self.numbers, chain.shape[-1]) - self.gamma[..., None, None] * chain

    def values(self, policy: Array | None) -> Array:
        if policy is None:
            return self._optimal
        return self.numbers.solve(self._system(policy), self.state_values(self.rewards, policy))

    def q_values(self, values: Array) -> Array:
        return self.backup(values)

    @cached_property
    def _optimal(self) -> Array:
        """Policy iteration. Whatever it ends on, V ≤ V* ≤ V + max(TV − V)/(1 − γ)."""
        numbers, actions = self.numbers, self.rewards.argmax(axis=-1)
        choices, margin = identity(numbers, self.rewards.shape[-1])[0], 1e-12 * (self.rewards.dtype != object)
        for _ in range(MOST_IMPROVEMENTS):
            q_values = self.backup(values := self.values(choices[actions]))
            gains = numbers.fold("max", q_values, -1) - values
            if not (better := gains > (margin * np.abs(values) if margin else 0)).any():
                break
            actions = np.where(better, q_values.argmax(axis=-1), actions)
        rest = numbers.entrywise["/"](numbers.fold("max", gains, -1), 1 - self.gamma)
        return values + numbers.entrywise["up to"](rest)[..., None]

    def occupancy(self, policy: Array, start: Array) -> Array:
        visits = self.numbers.solve(self._system(policy).swapaxes(-2, -1), start)
        return (1 - self.gamma)[..., None] * visits


@dataclass(frozen=True)
class Soft(Discounted):
    """Each step also pays τ times the entropy of the policy. There is a best policy only if τ > 0."""

    temperature: Array

    def _logits(self, q_values: Array) -> Array:
        positive = np.where(self.temperature > 0, self.temperature, self.numbers.undefined)
        return self.numbers.entrywise["/"](q_values, positive[..., None, None])

    def state_values(self, q_values: Array, policy: Array | None) -> Array:
        numbers, temperature = self.numbers, self.temperature[..., None]
        if policy is not None:
            return average(numbers, policy, q_values) + temperature * entropy(numbers, policy)
        best = numbers.fold("max", q_values, -1)
        weights = numbers.entrywise["exp"](self._logits(q_values - best[..., None]))
        return best + temperature * numbers.entrywise["log"](numbers.fold("sum", weights, -1))

    def best_policy(self, q_values: Array) -> Array:
        return softmax(self.numbers, self._logits(q_values))

    @cached_property
    def _optimal(self) -> Array:
        """Newton's method. Whatever it ends on, min(TV − V) ≤ (1 − γ)(V* − V) ≤ max(TV − V)."""
        numbers, each, margin = self.numbers, self.numbers.entrywise, 1e-9 * (self.rewards.dtype != object)
        values = self.state_values(self.rewards, None)
        for _ in range(MOST_IMPROVEMENTS):
            q_values = self.backup(values)
            gains = self.state_values(q_values, None) - values
            step = numbers.solve(self._system(self.best_policy(q_values)), gains)
            values = each["middle"](values + step)
            if not (each["abs"](step) > (margin * np.abs(values) if margin else 0)).any():
                break
        gains = self.state_values(self.backup(values), None) - values
        low, high = (each["/"](numbers.fold(end, gains, -1), 1 - self.gamma) for end in ("min", "max"))
        return values + (each["up to"](low) + each["up to"](high))[..., None]


class Episodic(Model):
    """Its tables and policies have the stages as one more axis in front."""

    def stage(self, h: int) -> Model:
        return Model(self.numbers, self.rewards[..., h, :, :], self.transitions[..., h, :, :, :], self.gamma)

    def values(self, policy: Array | None) -> Array:
        later = [self.numbers.from_integers(np.zeros((1, self.rewards.shape[-2]), np.int64))]
        for h in reversed(range(self.rewards.shape[-3])):
            own = None if policy is None else policy[..., h, :, :]
            later.append(self.numbers.shortened(self.state_values(self.stage(h).backup(later[-1]), own)))
        return np.stack(np.broadcast_arrays(*later[::-1]), axis=-2)

    def q_values(self, values: Array) -> Array:
        stages = [self.stage(h).backup(values[..., h + 1, :]) for h in range(self.rewards.shape[-3])]
        return np.stack(np.broadcast_arrays(*stages, self.numbers.constant(Fraction(0))), axis=-3)

    def occupancy(self, policy: Array, start: Array) -> Array:
        stages = [start]
        for h in range(self.rewards.shape[-3] - 1):
            chain = average(self.numbers, policy[..., h, :, :], self.stage(h).transitions, after=1)
            stages.append(self.numbers.fold("sum", stages[-1][..., None] * chain, -2))
        return np.stack(np.broadcast_arrays(*stages), axis=-2)


def slope(model: Discounted | Episodic, values: Array, policy: Array, direction: Array) -> Array:
    """V = Σ_a π(r + γPV) has the derivative V′ = Σ_a π′Q + γP^π V′, which is a Bellman equation too."""
    numbers, q_values = model.numbers, model.q_values(values)
    if isinstance(model, Soft):
        q_values = q_values - model.temperature[..., None, None] * (numbers.entrywise["log"](policy) + 1)
    kind, stages = (Episodic, np.s_[..., :-1, :, :]) if isinstance(model, Episodic) else (Discounted, ...)
    gains = average(numbers, direction, q_values[stages])
    return kind(numbers, gains[..., None], model.transitions, model.gamma).values(policy)
