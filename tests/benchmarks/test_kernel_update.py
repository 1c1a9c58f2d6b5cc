"""The cost of step t of Algorithm 3 on continuous states, ours beside the literal one."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest

from gammaregret.algorithms import KernelQ, Task
from gammaregret.mdps import Gaussian, Linear
from tests.reference import kernels
from tests.reference.sherman_morrison import ShermanMorrisonKernelQ

OURS, LITERAL = "ours", "sherman-morrison"
KERNELS = {
    "linear": (Linear(0.1, 0.5), kernels.linear(0.1, 0.5)),
    "gaussian": (Gaussian(1), kernels.gaussian(1)),
}
STATE_DIM, GAMMA, RIDGE, BETA = 4, 0.95, 0.1, 1.0
ROUNDS = 21  # Consecutive steps are timed, with step t in the middle.


@pytest.fixture(scope="module")
def costs(figure):
    """The median seconds of a step, as costs[kernel, actions, form][t]. Their summary follows the last."""
    costs = defaultdict(dict)
    yield costs
    for (kernel, actions, form), seconds in costs.items():
        if len(seconds) > 1:
            exponent, _ = np.polyfit(np.log(list(seconds)), np.log(list(seconds.values())), 1)
            target = "1 as t grows" if (kernel, form) == ("linear", OURS) else "2 as t grows"
            figure(f"Exponent of t: {kernel}, {actions} actions, {form}", exponent, target)
    for (kernel, actions, form), seconds in costs.items():
        t, literal = max(seconds), costs.get((kernel, actions, LITERAL), {})
        if form == OURS and t in literal:
            figure(
                f"Speed-up over {LITERAL} at t = {t}: {kernel}, {actions} actions", literal[t] / seconds[t]
            )


@pytest.mark.parametrize("t", [250, 500, 1000])
@pytest.mark.parametrize("form", [OURS, LITERAL])
@pytest.mark.parametrize("actions", [2, 4, 8])
@pytest.mark.parametrize("kernel", KERNELS)
def test_step(benchmark, costs, kernel, actions, form, t):
    task = Task(state_dim=STATE_DIM, n_actions=actions, gamma=GAMMA, steps=t + ROUNDS // 2)
    ours, literal = KERNELS[kernel]
    learner = (
        KernelQ(ours, RIDGE, BETA)(task)
        if form == OURS
        else ShermanMorrisonKernelQ(task, literal, RIDGE, BETA)
    )
    moves = pairwise(np.random.default_rng(0).uniform(-1, 1, (task.steps + 1, STATE_DIM)))

    def step():
        state, next_state = next(moves)
        learner.observe(state, learner.act(state), state[0] ** 2, next_state)
        return next_state

    for _ in range(task.steps - ROUNDS):
        step()
    benchmark.group = f"kernel update: {kernel}, {actions} actions"
    benchmark.extra_info.update(t=t, actions=actions, kernel=kernel, form=form)
    state = benchmark.pedantic(step, rounds=ROUNDS)
    assert np.isfinite(learner.q_values(state)).all()
    if benchmark.enabled:
        costs[kernel, actions, form][t] = benchmark.stats["median"]
