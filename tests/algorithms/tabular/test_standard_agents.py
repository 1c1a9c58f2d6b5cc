"""What the nine standard agents have in common."""

import tracemalloc

import numpy as np
import pytest

from gammaregret.algorithms import (
    KOVI,
    LSVIUCB,
    OFUL,
    PSRL,
    UCB1,
    UCBQ,
    UCBVI,
    UCRL2,
    DiscountedUCBVI,
    Task,
    rollout,
)
from gammaregret.algorithms.running.protocol import task_for
from gammaregret.mdps import AverageReward, Discounted, Episodic
from gammaregret.mdps.families import deterministic
from tests.reference.following import random_mdp

MDPS = {
    **dict.fromkeys([UCB1, OFUL], random_mdp(AverageReward(), 1, 3)),
    **dict.fromkeys([UCBQ, UCBVI, PSRL, LSVIUCB, KOVI], random_mdp(Episodic(3))),
    UCRL2: random_mdp(AverageReward()),
    DiscountedUCBVI: random_mdp(Discounted(0.5)),
}
NOT_NUMBERS = [np.nan, np.inf, "1"]
NOT_SIZES, NOT_POSITIVE, NOT_CHANCES = [-1, *NOT_NUMBERS], [0, -1, *NOT_NUMBERS], [0, 1.5, *NOT_NUMBERS]
NOT_FEATURES = [[1, 2], [[np.nan]], np.ones((1, 1, 1, 1)), np.ones((2, 0))]
BAD_OPTIONS = {
    UCB1: {"c": NOT_SIZES},
    OFUL: {
        "features": NOT_FEATURES,
        "ridge": NOT_POSITIVE,
        "noise": NOT_SIZES,
        "norm": NOT_SIZES,
        "delta": NOT_CHANCES,
    },
    UCBQ: {"c": NOT_SIZES, "delta": NOT_CHANCES},
    UCBVI: {"c": NOT_SIZES, "delta": NOT_CHANCES},
    PSRL: {"prior": NOT_POSITIVE},
    LSVIUCB: {"features": NOT_FEATURES, "c": NOT_SIZES, "ridge": NOT_POSITIVE, "delta": NOT_CHANCES},
    KOVI: {"kernel": [np.eye(2), "gaussian"], "ridge": NOT_POSITIVE, "beta": NOT_SIZES, "norm": NOT_SIZES},
    UCRL2: {"delta": NOT_CHANCES, "scale": NOT_POSITIVE},
    DiscountedUCBVI: {"delta": NOT_CHANCES, "scale": NOT_SIZES},
}


@pytest.mark.parametrize(
    ("agent", "setting", "plays"),
    [
        (UCB1, AverageReward(), 23),
        (UCBQ, Episodic(1), 54),
        (UCBVI, Episodic(1), 13_849),
        (LSVIUCB, Episodic(1), 63),
        (UCRL2, AverageReward(), 64),
    ],
)
def test_known_plays_of_the_worse_of_two_sure_arms(agent, setting, plays):
    run = rollout(agent(), deterministic([[0, 0]], [[0, 1]], setting), 100_000, record=True)
    assert (run.actions == 0).sum() == plays


@pytest.mark.parametrize("agent", MDPS)
def test_it_refuses_the_other_settings(agent):
    for setting in (Discounted(0.5), Episodic(3), AverageReward()):
        if setting != MDPS[agent].setting:
            task = Task(n_states=1, n_actions=2, setting=setting, steps=1, rng=np.random.default_rng(0))
            with pytest.raises(ValueError, match=f"{agent.__name__} is made for the .* the {setting.kind}"):
                agent()(task)


@pytest.mark.parametrize("agent", MDPS)
def test_it_refuses_states_that_are_vectors(agent):
    with pytest.raises(ValueError, match="needs a finite MDP"):
        agent()(Task(state_dim=2, n_actions=2, setting=MDPS[agent].setting, steps=1))


@pytest.mark.parametrize(("agent", "name"), [(agent, name) for agent in MDPS for name in BAD_OPTIONS[agent]])
def test_it_refuses_a_bad_option_by_name(agent, name):
    for value in BAD_OPTIONS[agent][name]:
        with pytest.raises(ValueError, match=name):
            agent(**{name: value})


@pytest.mark.parametrize("agent", [agent for agent in MDPS if agent is not DiscountedUCBVI])
def test_a_true_end_is_only_for_the_discounted_setting(agent):
    learner = agent()(task_for(MDPS[agent], 1, np.random.default_rng(0)))
    with pytest.raises(ValueError, match="observe_end is for the discounted setting"):
        learner.observe_end(0, 0, 0, 0)


@pytest.mark.parametrize("steps", [0, 1])
@pytest.mark.parametrize("agent", MDPS)
def test_the_shortest_runs(agent, steps):
    run = rollout(agent(), MDPS[agent], steps, record=True)
    assert len(run.actions) == steps
    assert np.isfinite(run.regret) if steps else run.regret == 0
    learner = agent()(task_for(MDPS[agent], steps, np.random.default_rng(0)))
    for _ in range(steps):
        learner.observe(0, learner.act(0), 0.5, 0)
    assert not np.isnan(learner.q_values(0)).any()


@pytest.mark.parametrize("agent", MDPS)
def test_memory_does_not_grow_with_the_run(agent):
    def peak(steps):
        tracemalloc.start()
        try:
            rollout(agent(), MDPS[agent], steps)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    rollout(agent(), MDPS[agent], 1)  # Compiles.
    assert peak(300_000) < peak(30_000) + 30_000
