import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
import sympy
from hypothesis import strategies as st

from gammaregret import Bound, InputError, check_agent, load_witness
from gammaregret.algorithms import UCB1, DoubleQ, QLearning
from gammaregret.mdps import AverageReward, bandit
from gammaregret.theory.agent_checks.subjects import mark
from tests.reference.users_agents import CompiledQ, LoopQ, PlainQ

quickly = partial(check_agent, effort="quick")


@pytest.mark.parametrize("agent", [PlainQ, LoopQ, CompiledQ])
@pytest.mark.usefixtures("unshrunk")
def test_exploring_is_no_fault_beside_a_randomized_reference_and_a_wrong_discount_is(agent):
    result = quickly(agent, like=QLearning())
    assert (result.verdict, "only values were compared" in result.note) == ("survived", True)
    assert quickly(partial(agent, sight=0.99), like=QLearning()).verdict == "refuted"


def test_a_reference_may_draw_from_the_global_generators():
    assert quickly(QLearning(epsilon=0.5), like=PlainQ).verdict == "survived"


def test_beside_a_randomized_reference_an_agent_must_show_its_values():
    blind = type(
        "Blind", (), {"__init__": PlainQ.__init__, "act": lambda self, s: 0, "observe": PlainQ.observe}
    )
    assert "needs a method q_values" in quickly(blind, like=QLearning()).error


def test_a_reference_whose_values_turn_random_late_accuses_no_copy_of_itself():
    class Late(PlainQ):
        count = 0

        def observe(self, *step):
            super().observe(*step)
            self.count += 1
            self.q += np.random.random() * (self.count > 250)  # noqa: NPY002

    result = quickly(Late, like=Late)
    assert (result.verdict, "are randomized too" in result.error) == ("inconclusive", True)


def test_a_reference_with_its_own_loop_is_refused():
    with pytest.raises(InputError, match="cannot be fed"):
        quickly(PlainQ, like=LoopQ)


def test_a_witness_ends_at_its_first_bad_step():
    witness = load_witness(quickly(partial(PlainQ, alpha=0.2), like=QLearning()).witness.path)
    assert (witness.arguments["steps"], "planned" in witness.arguments) == (2, False)
    assert "step 2," in witness.summary


def test_an_agent_that_errs_only_in_long_runs_is_still_told_of_one():
    witness = quickly(lambda task: PlainQ(task, alpha=0.1 + (task.steps > 99)), like=QLearning()).witness
    assert witness.arguments["steps"] == 2
    assert witness.arguments["planned"] > 99


def closure(alpha):
    return lambda task: PlainQ(task, alpha=alpha)


def local_class(alpha):
    class Mine(PlainQ):
        def __init__(self, task):
            super().__init__(task, alpha=alpha)

    return Mine


@pytest.mark.parametrize("make", [closure, local_class, lambda alpha: partial(PlainQ, alpha=alpha), DoubleQ])
def test_agents_that_differ_have_marks_that_differ(make):
    assert mark(make(0.2)) == mark(make(0.2)) != mark(make(0.3))


def test_a_learner_may_be_a_dataclass_that_no_module_names():
    @dataclass
    class Mine:
        task: object

        def act(self, state):
            return 0

        def observe(self, *step):
            pass

    assert quickly(Mine).verdict == "survived"


def test_two_closures_keep_their_own_witnesses(tmp_path):
    paths = [quickly(closure(a), like=QLearning(), witnesses=tmp_path).witness.path for a in (0.2, 0.3, 0.2)]
    assert paths[0] == paths[2] != paths[1]
    assert load_witness(paths[0]).summary != load_witness(paths[1]).summary


def least_gap(mdp):
    return np.diff(np.sort(mdp.rewards[0]))[-1]


T, gap = sympy.symbols("T gap", positive=True)


@pytest.mark.parametrize(
    "bound",
    [
        lambda mdp, T: 8 * math.log(T) / least_gap(mdp) + 5,
        Bound(8 * sympy.log(T) / gap + 5, trivial=T, horizon=T, from_mdp={gap: least_gap}),
    ],
)
@pytest.mark.usefixtures("unshrunk")
def test_a_bound_may_depend_on_the_gap(bound):
    """The rewards are fixed, since the bound has no term for their noise, which grows as √T."""
    arms = st.just(bandit(setting=AverageReward(), mean=0.3, gap=0.4, bernoulli=False))
    assert quickly(UCB1(), regret_at_most=bound, mdps=arms).verdict == "survived"
    assert quickly(UCB1(c=50), regret_at_most=bound, mdps=arms).verdict == "refuted"


def test_values_in_single_precision_are_not_a_fault():
    def single(task, **options):
        learner = PlainQ(task, **options)
        learner.q = learner.q.astype("float32")
        return learner

    assert check_agent(single, like=QLearning(), witnesses=None).verdict == "survived"
    assert quickly(partial(single, sight=0.99), like=QLearning()).verdict == "refuted"
