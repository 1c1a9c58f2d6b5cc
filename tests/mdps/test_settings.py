import numpy as np
import pytest
from scipy import sparse

from gammaregret import InputError
from gammaregret.mdps import (
    FAMILIES,
    AverageReward,
    Discounted,
    Episodic,
    Gram,
    KernelMDP,
    TabularMDP,
    combination_lock,
    diameter,
    jaksch,
    linear_mdp,
    read_mdp,
    riverswim,
    solve,
    two_state,
    write_mdp,
)

RNG = np.random.default_rng(0)
P, R = RNG.dirichlet(np.ones(2), (3, 2, 4)), RNG.random((3, 2, 4))  # 3 stages, 2 states and 4 actions


def test_gamma_is_short_for_the_discounted_setting():
    one, other = TabularMDP(P[0], R[0], gamma=0.9), TabularMDP(P[0], R[0], setting=Discounted(0.9))
    assert one.setting == other.setting == Discounted(0.9)
    assert repr(one) == repr(other)
    assert other.gamma == 0.9
    assert one.with_setting(AverageReward()).gamma is None


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Episodic(0), "horizon must be an integer of at least 1, not 0"),
        (lambda: Episodic(2.5), "horizon must be an integer"),
        (lambda: Episodic(10**9), "past the limit"),
        (lambda: Discounted(1), "gamma must be in"),
        (lambda: TabularMDP(P[0], R[0]), "give it, or a setting"),
        (lambda: TabularMDP(P[0], R[0], setting=Episodic), "setting must be"),
        (lambda: TabularMDP(P[0], R[0], 0.9, setting=Episodic(3)), "gamma = 0.9 .* together with horizon 3"),
        (lambda: TabularMDP(P[0], R[0], 0, setting=AverageReward()), "together with average reward"),
        (lambda: TabularMDP(P, R[0], setting=Episodic(5)), "transitions has 3 stages, but the horizon is 5"),
        (lambda: TabularMDP(P[0], R, setting=Episodic(5)), "rewards has 3 stages, but the horizon is 5"),
        (lambda: TabularMDP(sparse.csr_array(P.reshape(-1, 2)), R[0], setting=Episodic(5)), "has 3 stages"),
        (lambda: TabularMDP(P.transpose(1, 2, 3, 0), R[0], setting=Episodic(3)), "first axis of stages"),
        (lambda: TabularMDP(P, R[0], 0.9), "only an episodic MDP"),
        (lambda: TabularMDP(P, R, setting=AverageReward()), "Only an episodic MDP"),
        (
            lambda: TabularMDP(P * [[[[1]]], [[[2]]], [[[1]]]], R, setting=Episodic(3)),
            r"transitions\[1, 0, 0\]",
        ),
        (lambda: TabularMDP(P[0], R[0], 0.5, features=np.ones((4, 2, 3))), "features must have shape"),
        (lambda: two_state(setting=AverageReward()), "unlike jaksch"),
        (
            lambda: KernelMDP(TabularMDP(P[0], R[0], setting=Episodic(2)), Gram(np.eye(8))),
            "discounted setting",
        ),
        (lambda: diameter(TabularMDP(P, R, setting=Episodic(3))), "no diameter"),
    ],
)
def test_a_mistake_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


@pytest.mark.parametrize("layout", [lambda p: p, lambda p: sparse.csr_array(p.reshape(-1, 2))])
def test_each_stage_lacks_the_same_actions(layout):
    available = np.array([[False, True, True, False], [False] * 4])
    mdp = TabularMDP(layout(P), R, setting=Episodic(3), available=available)
    assert np.array_equal(mdp.transitions[:, 0], P[:, 0, [1, 1, 2, 1]])
    assert np.array_equal(mdp.rewards[:, 0], R[:, 0, [1, 1, 2, 1]])
    assert (mdp.transitions[:, 1] == [0, 1]).all()
    assert not mdp.rewards[:, 1].any()


@pytest.mark.parametrize(
    "mdp",
    [
        TabularMDP(P, R, setting=Episodic(3)),
        TabularMDP(P[0], R, setting=Episodic(3)),
        TabularMDP(sparse.csr_array(P.reshape(-1, 2)), R[0], setting=Episodic(3)),
        linear_mdp(setting=Episodic(3)),
    ],
)
def test_an_npz_file_keeps_stages_and_features_and_an_edge_list_refuses_them(mdp, tmp_path):
    write_mdp(mdp, tmp_path / "mdp.npz")
    again = read_mdp(tmp_path / "mdp.npz", setting=Episodic(3))
    assert np.array_equal(solve(again).q_values, solve(mdp).q_values)
    assert again.extras == mdp.extras
    with pytest.raises(InputError, match=r"use \.npz"):
        write_mdp(mdp, tmp_path / "mdp.csv")
    if mdp.staged:
        with pytest.raises(InputError, match="horizon is 4"):
            read_mdp(tmp_path / "mdp.npz", setting=Episodic(4))


@pytest.mark.parametrize("setting", [Episodic(7), AverageReward()])
@pytest.mark.parametrize("name", sorted(set(FAMILIES) - {"two_state"}))
def test_a_family_has_the_same_tables_in_every_setting(name, setting):
    mdp, discounted = read_mdp(name, setting=setting), FAMILIES[name](gamma=0.5)
    assert mdp.setting == setting
    assert np.array_equal(mdp.transitions, discounted.transitions)
    assert np.array_equal(mdp.rewards, discounted.rewards)


def test_the_two_states_of_jaksch_have_their_gain_and_diameter():
    mdp = jaksch(setting=AverageReward(), delta=0.125, epsilon=0.25, actions=5, best=3)
    assert solve(mdp).gain == pytest.approx([0.75, 0.75])
    assert solve(mdp).policy[0] == 3
    assert diameter(mdp) == pytest.approx(8)


@pytest.mark.parametrize("seed", range(3))
def test_only_one_sequence_opens_the_lock(seed):
    mdp = combination_lock(setting=Episodic(5), states=5, actions=3, seed=seed)
    chance = np.zeros(5)
    for _ in range(5):
        chance = mdp.backup(chance).mean(axis=1)
    assert (solve(mdp).values[0, 0], chance[0]) == pytest.approx((1, 3**-5))
    assert solve(mdp.with_setting(Episodic(4))).values[0, 0] == 0


def test_the_values_of_a_linear_mdp_are_linear_in_its_features():
    mdp = linear_mdp(setting=Episodic(4), states=7, actions=3, dimension=4)
    features, q_values = mdp.features.reshape(21, 4), solve(mdp).q_values.reshape(4, 21).T
    assert features @ np.linalg.lstsq(features, q_values)[0] == pytest.approx(q_values)
    assert np.linalg.norm(features, axis=1).max() <= 1


def test_a_linear_mdp_past_the_limit_is_refused_at_once():
    with pytest.raises(InputError, match="past the limit"):
        read_mdp("linear_mdp:states=1000000", 0.5)


def test_the_repr_builds_the_mdp_again():
    mdp = riverswim(setting=Episodic(3), states=2)
    assert eval(repr(mdp)).setting == Episodic(3)
