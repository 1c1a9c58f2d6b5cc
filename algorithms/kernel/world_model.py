"""Moves, rewards and ends, learned from experience by kernel ridge regression, and plans played on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._base.checks import Floats
from ..regression.batch import BatchRegression

MOVE_ETA, MOVE_RIDGE = 0.2, 1e-3
LEGS = 2  # A plan is this many actions, each held for some steps.
DOUBT = 0.3  # A chance of an end this near 0 or 1 is the regression's ripple, and is rounded.


class Step(NamedTuple):
    state: Floats
    action: int
    reward: float
    next_state: Floats  # Unknown after an end, where it repeats `state`.
    ended: bool = False
    final_value: float = 0.0


class Outcomes(NamedTuple):
    """Plan p from state s is row s·A^LEGS + p. It is worth earned + discount · V(state)."""

    earned: Floats
    discounts: Floats
    states: Floats


class WorldModel:
    """`states` are where the steps led, and `regression`, with `eta` and `ridge`, fits functions on them.

    Distances are in standard deviations of the states seen, averaged over the coordinates.
    """

    def __init__(self, steps: Sequence[Step], n_actions: int, gamma: float, eta: float, ridge: float):
        starts, actions, rewards, self.states, ended, finals = map(np.array, zip(*steps, strict=True))
        self.n_actions, self._gamma, self.ended = n_actions, gamma, ended
        spread = starts.std(axis=0)
        scales = 1 / (np.where(spread > 1e-9, spread, 1) * np.sqrt(len(spread)))

        pairs = np.hstack([starts, np.eye(n_actions)[actions]])
        pair_scales = np.sqrt(MOVE_ETA) * np.append(scales, np.full(n_actions, 0.5))
        self._pairs = BatchRegression(pairs[~ended], pair_scales, MOVE_RIDGE)
        self._usual_reward = rewards[~ended].mean()
        changes = np.column_stack([self.states - starts, rewards - self._usual_reward])
        self._moves = self._pairs.weights(changes[~ended])

        # An end shows no next state, so the model supplies it. Its payoff is what a plain step lacks.
        self.states[ended], expected = self._step(starts[ended], np.eye(n_actions)[actions[ended]])
        self.final_values, payoffs = finals, np.zeros(len(steps))
        payoffs[ended] = rewards[ended] - expected + gamma * finals[ended]
        self.regression = BatchRegression(self.states, np.sqrt(eta) * scales, ridge)
        self._ends = self.regression.weights(np.column_stack([ended, payoffs]))

    def play(self, states: Floats, hold: int) -> Outcomes:
        """Every plan from every state."""
        earned, discounts = np.zeros(len(states)), np.ones(len(states))
        for _leg in range(LEGS):
            actions = np.tile(np.eye(self.n_actions), (len(states), 1))
            earned, discounts, states = (
                x.repeat(self.n_actions, axis=0) for x in (earned, discounts, states)
            )
            for _ in range(hold):
                states, rewards = self._step(states, actions)
                chances, payoffs = self._end(states)
                earned += discounts * (rewards + chances * payoffs)
                discounts *= self._gamma * (1 - chances)
        return Outcomes(earned, discounts, states)

    def _step(self, states: Floats, actions: Floats) -> tuple[Floats, Floats]:
        changes = self._pairs.columns(np.hstack([states, actions])) @ self._moves
        return states + changes[:, :-1], np.clip(self._usual_reward + changes[:, -1], 0, 1)

    def _end(self, states: Floats) -> tuple[Floats, Floats]:
        """The chance that arriving in each state ends the episode, and the payoff if it does."""
        chances, payoffs = (self.regression.columns(states) @ self._ends).T
        return np.clip((chances - DOUBT) / (1 - 2 * DOUBT), 0, 1), payoffs / np.maximum(chances, DOUBT)
