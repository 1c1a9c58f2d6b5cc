"""What every shipped learner's methods accept, refuse and promise."""

import numpy as np
import pytest

from gammaregret.algorithms import DoubleQ, KernelQ, Task
from gammaregret.mdps import Gaussian

SIZES = {"n_actions": 2, "gamma": 0.5, "steps": 5}
KERNEL_Q = KernelQ(Gaussian(1), ridge=1, beta=0.5)
FINITE, CONTINUOUS = Task(n_states=3, **SIZES), Task(state_dim=1, **SIZES)


@pytest.fixture(
    params=[(DoubleQ(), FINITE), (KERNEL_Q, FINITE), (KERNEL_Q, CONTINUOUS)],
    ids=["double-q", "kernel-q", "continuous-kernel-q"],
)
def learner(request):
    agent, task = request.param
    return agent(task)


def test_ties_go_to_the_lowest_action(learner):
    assert learner.act(0) == learner.greedy(0) == 0


def test_q_values_are_a_copy(learner):
    before = learner.q_values(0).tolist()
    learner.q_values(0)[:] = -1
    assert learner.q_values(0).tolist() == before


@pytest.mark.parametrize(
    ("method", "step", "message"),
    [
        ("observe", (0, 0, 1.5, 0), r"reward is 1.5: .*\[0, 1\]"),
        ("observe", (0, 0, -0.5, 0), r"reward is -0.5: .*\[0, 1\]"),
        ("observe", (0, 0, np.nan, 0), r"reward is nan: .*\[0, 1\]"),
        ("observe", (0, 2, 1, 0), "action must be an integer from 0 to 1, not 2"),
        ("observe", (0, -1, 1, 0), "action must be an integer from 0 to 1, not -1"),
        ("observe", ([0, 0], 0, 1, 0), "state must"),
        ("observe", (0, 0, 1, np.nan), "state.* must"),
        ("observe_end", (0, 0, 2, 0), r"reward is 2: .*\[0, 1\]"),
        ("observe_end", (0, 0, 1, np.inf), "final_value must be finite, not inf"),
    ],
)
def test_a_bad_step_is_named_and_teaches_nothing(learner, method, step, message):
    before = learner.q_values(0).tolist()
    with pytest.raises(ValueError, match=message):
        getattr(learner, method)(*step)
    assert learner.q_values(0).tolist() == before


@pytest.mark.parametrize("state", [-1, 3, 1.0])
@pytest.mark.parametrize("agent", [DoubleQ(), KERNEL_Q], ids=["double-q", "kernel-q"])
def test_compiled_code_never_sees_a_state_out_of_range(agent, state):
    learner = agent(FINITE)
    for method in (learner.act, learner.q_values, learner.greedy, lambda s: learner.observe(0, 0, 0, s)):
        with pytest.raises(ValueError, match=f"state must be an integer from 0 to 2, not {state}"):
            method(state)


@pytest.mark.parametrize(
    ("name", "value"), [("gamma", 1), ("n_actions", 0), ("steps", -1), ("n_states", 0), ("state_dim", 1.5)]
)
def test_a_bad_task_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be .* not {value}"):
        Task(**SIZES | {name: value})
