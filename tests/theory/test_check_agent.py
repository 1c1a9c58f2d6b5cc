import itertools
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import strategies as st

from gammaregret import check_agent, load_witness
from gammaregret.algorithms import DoubleQ, HasseltDoubleQ, KernelQ, Uniform
from gammaregret.mdps import Gram, bandit
from gammaregret.theory.papers.liu.double_q_regret import REGRET
from gammaregret.theory.strategies import planning_mdps


class Stubborn:
    """Always plays action 0, and values everything at `value` times H."""

    value = 1.0

    def __init__(self, task):
        self.task = task

    def act(self, state):
        return 0

    def observe(self, state, action, reward, next_state):
        pass

    def q_values(self, state):
        return np.full(self.task.n_actions, self.value / (1 - self.task.gamma))


def variant(**changes):
    return type("Mine", (Stubborn,), changes)


def unseeded():
    """Its generator owes nothing to the task's, and goes on from one run to the next."""
    own = np.random.default_rng(0)
    return variant(act=lambda self, s: own.integers(self.task.n_actions))


def test_a_difference_comes_with_the_smallest_mdp_the_first_step_and_both_values():
    result = check_agent(Stubborn, like=DoubleQ())
    mdp = load_witness(result.witness.path).arguments["mdp"]
    assert (result.verdict, mdp.n_states, mdp.n_actions, mdp.gamma) == ("refuted", 1, 1, 0)
    assert "step 3, entry [0, 0]: 1 ≠ 4.597909" in str(result)


def test_an_agent_without_values_is_told_its_first_wrong_action():
    class Blind:
        __init__, act, observe = Stubborn.__init__, Stubborn.act, Stubborn.observe

    summary = check_agent(Blind, like=DoubleQ()).witness.summary
    assert "your action 0 and the reference's 1" in summary


@pytest.mark.usefixtures("unshrunk")
@pytest.mark.slow
def test_a_pass_says_how_far_it_looked_and_deep_effort_looks_further():
    def observe(self, *step):
        self.count += 1
        self.value = 1.0 if self.count < 2**15 else 0.0

    late = variant(count=0, observe=observe)
    result = check_agent(late, like=Stubborn, effort="quick")
    assert (result.verdict, "longer than 12,000 steps" in result.note) == ("survived", True)
    assert "The one that came closest:" in str(result)
    assert "step 32,769" in check_agent(late, like=Stubborn, effort="deep").witness.summary


def test_a_reference_without_values_is_compared_by_actions():
    class Last:
        __init__, observe = Stubborn.__init__, Stubborn.observe

        def act(self, state):
            return self.task.n_actions - 1

    assert check_agent(Last, like=Last, effort="quick").verdict == "survived"
    assert check_agent(DoubleQ(), like=Last).verdict == "refuted"
    excused = check_agent(Stubborn, like=Last, effort="quick")  # All its actions tie, by its own values.
    assert (excused.verdict, "Give the reference q_values" in excused.note) == ("vacuous", True)
    decided = variant(act=Last.act, q_values=lambda self, state: np.arange(self.task.n_actions))
    assert check_agent(decided, like=Last, effort="quick").verdict == "survived"


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        (HasseltDoubleQ(), "are randomized too"),
        (Uniform(), "values that do not change"),
        (unseeded(), "two runs"),
    ],
)
def test_a_reference_that_could_tell_nothing_is_refused(reference, cause):
    with pytest.raises(ValueError, match=f"deterministic reference.*{cause}"):
        check_agent(Stubborn, like=reference)


def test_optimism():
    assert check_agent(DoubleQ(), optimistic=True, effort="quick").verdict == "survived"
    assert check_agent(variant(value=0.99), optimistic=True).verdict == "refuted"


def test_a_regret_bound_that_is_broken():
    result = check_agent(
        Stubborn, regret_at_most=lambda S, A, gamma, T: 5 * math.sqrt(S * A * T) / (1 - gamma)
    )
    assert result.verdict == "refuted"
    assert result.witness.arguments["mdp"].rewards.tolist() == [[0, 1]]


def test_a_regret_bound_that_holds_says_what_went_untried():
    def theorem(S, A, gamma, T):
        return REGRET(S=S, A=A, gamma=gamma, T=T)

    result = check_agent(DoubleQ(), regret_at_most=theorem, effort="quick")
    assert result.verdict == "survived"
    assert "went untried" in result.note


class Greedy:
    """It tries each arm once, and then plays the best mean so far."""

    def __init__(self, task):
        self.pulls, self.earned = [0] * task.n_actions, [0.0] * task.n_actions

    def index(self, arm):
        return self.earned[arm] / self.pulls[arm]

    def act(self, state):
        return self.pulls.index(0) if 0 in self.pulls else max(range(len(self.pulls)), key=self.index)

    def observe(self, state, action, reward, next_state):
        self.pulls[action] += 1
        self.earned[action] += reward


class UCB1(Greedy):
    def index(self, arm):
        return super().index(arm) + math.sqrt(2 * math.log(sum(self.pulls)) / self.pulls[arm])


AS_A_BANDIT = {
    "regret_at_most": lambda S, A, gamma, T: 8 * math.sqrt(A * T * math.log(T)) + 4.3 * A,
    "mdps": st.just(bandit(0, mean=0.3, gap=0.4)),
}


@pytest.mark.usefixtures("unshrunk")
def test_an_agent_that_locks_onto_the_worse_arm_now_and_then_is_refuted():
    result = check_agent(Greedy, **AS_A_BANDIT)
    assert result.verdict == "refuted"
    assert "with p = 0.05" in result.witness.summary


def test_a_quick_pass_says_that_it_cannot_confirm_p_and_which_regimes_it_never_met():
    result = check_agent(UCB1, **AS_A_BANDIT, effort="quick")
    assert result.verdict == "survived"
    assert "8 trials cannot confirm p = 0.05" in result.note
    assert "several states, γ ≥ ½: no such MDP was drawn" in result.note


@pytest.mark.usefixtures("unshrunk")
def test_a_regret_bound_is_tried_where_it_takes_planning():
    def short_sighted(task):
        return KernelQ(Gram(np.eye(task.n_states * task.n_actions)), 1e-6, 0.02)(
            replace(task, gamma=sight * task.gamma)
        )

    options = {
        "regret_at_most": lambda S, A, gamma, T: 20 * math.sqrt(S * A * T) / (1 - gamma),
        "mdps": planning_mdps(2, 2, gammas=st.just(0.5), deterministic=True),
        "effort": "quick",
    }
    sight = 1
    result = check_agent(short_sighted, **options)
    assert (result.verdict, result.regimes["planning with ¾γ fails, γ ≥ ½"]["informative"] > 0) == (
        "survived",
        True,
    )
    sight = 0.75
    assert check_agent(short_sighted, **options).verdict == "refuted"


def test_a_vacuous_bound_says_what_horizon_it_needs():
    result = check_agent(Stubborn, regret_at_most=lambda S, A, gamma, T: 1e6 * math.sqrt(T))
    assert result.verdict == "vacuous"
    assert "horizon 1,000,000,000,001" in result.note
    assert "informative at no T" in check_agent(Stubborn, regret_at_most=lambda S, A, gamma, T: T).note


@pytest.mark.parametrize(
    ("options", "advice"),
    [({"like": DoubleQ}, r"write DoubleQ\("), ({"regret_at_most": lambda T: T}, "S, A")],
)
def test_a_slip_in_the_options_is_refused_at_once(options, advice):
    with pytest.raises(ValueError, match=advice):
        check_agent(Stubborn, **options)


def test_a_bound_of_nan_never_passes():
    assert check_agent(Stubborn, regret_at_most=lambda *_: math.nan, effort="quick").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("agent", "advice"),
    [
        (Stubborn(None), "pass the class Stubborn"),
        (variant(__init__=lambda self, states, actions: None), "__init__(self, task)"),
        (lambda task: None, "needs a method act(self, state)"),
        (variant(observe=lambda self, s, a, r: None), "observe(self, state, action, reward, next_state)"),
        (variant(q_values=None), "q_values(self, state)"),
        (variant(q_values=lambda self, s: np.zeros((2, 2))), "must give 1 numbers"),
        (variant(value=math.nan), "no NaN"),
        (variant(act=lambda self, s: 0.0), "must be an integer"),
        (unseeded(), "task.rng"),
    ],
)
def test_a_breach_of_the_protocol_says_what_to_change(agent, advice):
    result = check_agent(agent, optimistic=True)
    assert result.verdict == "inconclusive"
    assert advice in result.error


def test_an_agent_whose_runs_agree_only_in_pairs_is_told_what_to_change():
    """The protocol's own two runs agree, so it is the checker's repetition that sees the difference."""
    learners = itertools.count()

    def __init__(self, task):
        self.task, self.action = task, next(learners) // 2 % task.n_actions

    agent = variant(__init__=__init__, act=lambda self, s: self.action)
    assert "two runs from one seed differ" in check_agent(agent).error
    with pytest.raises(ValueError, match=r"deterministic reference.*two runs"):
        check_agent(Stubborn, like=agent)


@pytest.mark.parametrize("act", [lambda self, state: 1 // (1 - state) - 1, lambda self, state: -state])
def test_a_crash_or_a_bad_action_comes_with_the_step_and_the_mdp(act):
    result = check_agent(variant(act=act))
    assert "at step 2, in state 1" in result.error
    assert "mdp = 2 states, 1 action" in str(result)


def test_a_users_lemma_compiles_nothing():
    program = """
from numba.core import event
from gammaregret import at_most, check, claim
from gammaregret.mdps import solve
from gammaregret.theory.strategies import tabular_mdps
with event.install_recorder("numba:compile") as compilations:
    bounded = claim(over={"mdp": tabular_mdps()})(lambda mdp: at_most(solve(mdp).values, 1 / (1 - mdp.gamma)))
    print(check(bounded, effort="quick").verdict, len(compilations.buffer))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["survived", "0"]
