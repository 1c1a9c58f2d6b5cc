"""One long run, for a reference whose values stay at their start for longer than the other runs last.

UCBVI with its paper's constants is one. Until its values fall, an agent that never learns would match it.
"""

import numpy as np

from ...algorithms import Agent, rollout
from ...algorithms.running.compiled import CompiledLearner
from ...algorithms.running.learners import learner_for
from ...algorithms.running.protocol import task_for
from ...mdps import AverageReward, Episodic, TabularMDP
from ...mdps.settings import Setting
from ..statements.claims import Arguments

FARTHEST = 300_000  # Steps after which to stop waiting.


def long_runs(
    reference: Agent, setting: Setting | type[Setting], sizes: list[tuple[int, int]], longest: int
) -> list[Arguments]:
    """A run in which two states differ and the next state counts, if it must be longer than `longest`."""
    if isinstance(setting, type):
        setting = Episodic(2) if setting is Episodic else AverageReward()
    states, actions = min(sizes, key=lambda size: (size[0] < 2, size)) if sizes else (2, 1)
    rewards = np.linspace(0, 0.6, states * actions).reshape(states, actions)
    rows = (np.roll(np.eye(states), 1, axis=1) + 1 / states) / 2
    mdp = TabularMDP(np.repeat(rows[:, None], actions, axis=1), rewards, setting)
    steps = longest // 2
    while steps < FARTHEST and not _has_learned(reference, mdp, steps):
        steps += steps // 4
    return [{"mdp": mdp, "steps": steps + steps // 4}] if steps > longest // 2 else []


def _has_learned(reference: Agent, mdp: TabularMDP, steps: int) -> bool:
    """Whether its values have changed at the start, and in every state a step later."""
    learner, fresh = (
        learner_for(reference, task_for(mdp, steps, np.random.default_rng(0))) for _ in range(2)
    )
    if not (isinstance(learner, CompiledLearner) and isinstance(fresh, CompiledLearner)):
        return True  # It would cost too much to ask.
    rollout(lambda _: learner, mdp, steps - steps % (mdp.setting.horizon or 1))
    changed = [(learner.q_values(mdp.start) != fresh.q_values(mdp.start)).any()]
    if (mdp.setting.horizon or 0) > 1:
        for each in (learner, fresh):
            each.observe(mdp.start, 0, 0, mdp.start)
        changed += [(learner.q_values(state) != fresh.q_values(state)).any() for state in range(mdp.n_states)]
    return all(changed)
