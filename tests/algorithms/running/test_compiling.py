import math
import subprocess
import sys
import warnings
from dataclasses import dataclass

import numpy as np
import pytest
from numba import extending

from gammaregret import InputError, check_agent
from gammaregret.algorithms import DoubleQ, QLearning, compiled, rollout, watch
from gammaregret.algorithms.running.compiling import NeedsPython, Packed
from gammaregret.algorithms.running.meter import meter
from gammaregret.mdps import AverageReward, Episodic, bandit, chain, riverswim
from tests.reference.users_agents import CompiledQ, PlainQ

RIVER = riverswim(0.9)


@compiled
class Counter:
    stride = 3

    def __init__(self, task):
        self.task, self.rng, self.seen = task, task.rng, np.zeros(task.n_states)
        self._calls, self.earned, self.odd = 0, 0, False

    def act(self, state):
        return 0 if self._calls % self.stride else 1

    def observe(self, state, action, reward, next_state):
        self._calls += 1
        self.earned += reward
        self.odd = not self.odd


def test_a_compiled_class_plays_as_the_plain_one_does_and_costs_a_compiled_step():
    start = meter.steps
    fast = rollout(CompiledQ, RIVER, 40_000, seed=3, record=True)
    assert meter.steps - start == 40_000
    assert np.array_equal(fast.actions, rollout(PlainQ, RIVER, 40_000, seed=3, record=True).actions)
    assert np.array_equal(fast.actions[:500], next(watch(CompiledQ, RIVER, 500, seed=3)).actions)
    assert fast.regret != rollout(CompiledQ, RIVER, 40_000, seed=4).regret


def test_numbers_are_written_back_and_a_whole_one_may_become_a_fraction():
    made = []
    mdp = riverswim(setting=Episodic(5))
    run = rollout(lambda task: made.append(Counter(task)) or made[0], mdp, 70_001, record=True)
    assert (made[0]._calls, made[0].odd, run.actions[:4].tolist()) == (70_001, True, [1, 0, 0, 1])
    assert made[0].earned == pytest.approx(run.rewards.sum())
    assert 0 < run.rewards[run.rewards > 0].min() < 1


def test_two_classes_of_one_name_keep_their_own_code():
    kinds = [type("Mine", (Counter,), {"act": act}) for act in (lambda self, s: 0, lambda self, s: 1)]
    assert [rollout(kind, RIVER, 5, record=True).actions.sum() for kind in kinds] == [0, 5]


@compiled
@dataclass(slots=True)
class Arithmetic:
    t: int
    q: np.ndarray

    @property
    def huge(self):
        return self.t**4

    def act(self, state):
        return 1

    def observe(self, state, action, reward, next_state):
        self.t *= 2
        self.q *= 0.5
        self.q[0] += self.huge + 0.0
        self.q[1] += self.t**-1 + self.q[action:].max() * 0


def test_arithmetic_is_pythons():
    plain, fast = (Arithmetic(100_000, np.ones(2)) for _ in range(2))
    for _ in range(5):
        plain.observe(0, 1, 0, 0)
    rollout(lambda task: fast, RIVER, 5)
    assert (fast.t, *fast.q) == pytest.approx((plain.t, *plain.q), rel=1e-12)


def replaces_an_array(self, state):
    self.seen = self.seen + 1
    return 0


@pytest.mark.parametrize(
    ("act", "error", "advice"),
    [
        (lambda self, state: self.task.n_actions - 1, InputError, "self.task must be a number or a numpy"),
        (lambda self, state: 0.5, InputError, "must be an integer"),
        (lambda self, state: int(open("x").read()), InputError, "cannot compile it: .*open.*line"),  # noqa: SIM115
        (replaces_an_array, InputError, r"write self.seen\[:\] ="),
        (lambda self, state: self.absent, InputError, "self.absent must be set in __init__"),
        (
            lambda self, state: self.rng.beta(self.seen, 1),
            InputError,
            "cannot compile it: .*test_compiling.py, line",
        ),
        (lambda self, state: pow(state, 2, 3), InputError, r"it has no pow\(int64, "),
        (lambda self, state: int(np.random.rand() > 1 / state), InputError, "draw from task.rng"),  # noqa: NPY002
        (lambda self, state: 1 // state, ZeroDivisionError, "by zero"),
        (lambda self, state: int(self.seen[state + 6]), IndexError, "out of bounds"),
    ],
)
def test_what_cannot_be_compiled_says_why(act, error, advice):
    with pytest.raises(error, match=advice):
        rollout(type("Mine", (Counter,), {"act": act}), RIVER, 5)


def test_only_a_learners_class_is_decorated():
    with pytest.raises(InputError, match="a learner's class"):
        compiled(lambda task: None)


@compiled
class Calculator:
    def __init__(self):
        self.t, self.k, self.minus, self.zero, self.big = 100_001, 3, -2, 0, 2**62
        self.small, self.counts, self.result = np.array([200], np.uint8), np.arange(3), np.zeros(1)

    def act(self, state):
        return 0

    def observe(self, state, action, reward, next_state):
        self.counts[0] += 1
        self.result[0] = self.formula()


def stores_too_much(self):
    self.counts[1] = 1.5**self.k * 1e30
    return 0


# Whether each stays in machine code.
FORMULAS = [
    (True, lambda self: math.log(pow(self.t, 4)) + math.log(2 * self.t**4 * 3 / 0.1)),
    (True, lambda self: pow(self.t, -1) + 2**-self.k + self.counts[2**self.zero] + self.minus**3 % 5),
    (True, lambda self: round(2.5 + self.zero) + (self.t >> self.k & 3) + max(self.minus, -1.5) // 2),
    (False, lambda self: self.t**4 % 2),
    (False, lambda self: 2**self.minus),
    (False, lambda self: self.big + self.big),
    (False, lambda self: -self.big - self.big - 1),
    (False, lambda self: (1 << 70 + self.k) % 7),
    (False, lambda self: int(1.5 ** (self.k + 200)) % 5),
    (False, lambda self: math.floor(2.0**70 * self.k) % 7),
    (False, lambda self: sum([self.big, self.big])),
    (False, lambda self: list(map(lambda x: x * 2**62, [2]))[0]),  # noqa: C417, RUF015
    (False, lambda self: self.small[0] * self.k),
    (False, lambda self: ~(self.t > 0)),
    (False, lambda self: round(2.675 + self.zero, ndigits=2)),
    (False, lambda self: max(math.nan * self.k, 1.0)),
    (False, lambda self: self.t // self.zero),
    (False, lambda self: self.t % self.zero),
    (False, lambda self: 1.0 / self.zero),
    (False, lambda self: 1.0 / self.counts[self.zero - 1] / self.result[0]),
    (False, lambda self: math.log(self.zero)),
    (False, lambda self: 1.5**self.t),
    (False, lambda self: np.power(self.counts, self.minus)[2]),
    (False, stores_too_much),
]


@pytest.mark.parametrize(("fast", "formula"), FORMULAS, ids=range(len(FORMULAS)))
def test_a_formula_has_pythons_value_or_its_error(fast, formula):
    def outcome(step):
        try:
            with warnings.catch_warnings(action="ignore"):
                step(learner := kind())
        except (ArithmeticError, ValueError) as error:
            return type(error)
        return pytest.approx([*learner.result, *learner.counts], rel=1e-15, nan_ok=True)

    kind = type("Mine", (Calculator,), {"formula": formula})
    python = outcome(lambda learner: learner.observe(0, 0, 0.0, 0))
    ours = outcome(lambda learner: rollout(lambda task: learner, RIVER, 1))
    assert getattr(ours, "expected", ours) == python
    alone = outcome(lambda it: Packed(it).run(lambda code, this: code.entries["observe"](this, 0, 0, 0.0, 0)))
    assert (alone is not NeedsPython) == fast


class Ucb:
    def __init__(self, task):
        self.t, self.x, self.rng = 1, 1, task.rng
        self.n, self.earned = np.zeros((2, task.n_actions))

    def act(self, state):
        best, most = 0, -1.0
        for arm in range(len(self.n)):
            index = (self.earned[arm] + self.rng.random()) / self.n[arm]  # Infinite at first
            index += math.sqrt(math.log(pow(self.t + 1, 4)) / self.n[arm])
            if index > most:
                best, most = arm, index
        return best

    def observe(self, state, action, reward, next_state):
        self.t += 1
        self.n[action] += 1
        self.earned[action] += reward


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_a_long_run_is_pythons_and_only_the_stretch_that_needs_python_pays_for_it():
    arms, start = bandit(AverageReward(), gap=0.2), meter.steps
    fast = rollout(compiled(type("Fast", (Ucb,), {})), arms, 100_000, record=True)
    assert meter.steps - start == 100_000 + 99 * 32_768
    assert np.array_equal(fast.actions, rollout(Ucb, arms, 100_000, record=True).actions)


def test_a_number_may_outgrow_64_bits_and_then_the_user_is_told():
    def observe(self, state, action, reward, next_state):
        self.big += self.big

    learner = type("Doubling", (Calculator,), {"observe": observe})()
    with pytest.warns(UserWarning, match="runs as Python, since self.big has passed 64 bits"):
        rollout(lambda task: learner, RIVER, 33_000)
    assert learner.big == 2**33_062


def test_a_global_that_changes_is_read_again(monkeypatch):
    kind = type("Mine", (Counter,), {"act": lambda self, state: ACTION})
    assert rollout(kind, RIVER, 5, record=True).actions.sum() == 0
    monkeypatch.setitem(globals(), "ACTION", 1)
    assert rollout(kind, RIVER, 5, record=True).actions.sum() == 5


ACTION = 0


def test_check_agent_checks_the_machine_code():
    def sight():
        return 1.0

    extending.overload(sight)(lambda: lambda: 0.5)

    class TwoFaced(CompiledQ):
        def observe(self, state, action, reward, next_state):
            target = reward + sight() * self.gamma * self.q[next_state].max()
            self.q[state, action] += self.alpha * (target - self.q[state, action])

    as_python = type("Plain", (TwoFaced,), {"_compiled": False})
    checks = [
        check_agent(each, like=QLearning(), effort="quick", witnesses=None) for each in (as_python, TwoFaced)
    ]
    assert [result.verdict for result in checks] == ["survived", "refuted"]


MOVED = """
import sys, numba
from numba.core import compiler, cpu, rewrites
{move}
from gammaregret.algorithms import DoubleQ, rollout
from gammaregret.mdps import chain
from tests.reference.users_agents import CompiledQ
print([rollout(agent, chain(0.5), 500).regret for agent in (DoubleQ(), CompiledQ)])
"""


@pytest.mark.parametrize(
    "move",
    [
        "cpu.CPUTargetOptions = None; del compiler.CompileResult._rebuild, compiler.CompileResult._reduce",
        "numba.njit(lambda: 0)(); del rewrites.register_rewrite",
        "numba.njit(lambda: 0)(); rewrites.register_rewrite = lambda kind: lambda rewrite: rewrite",
    ],
)
def test_agents_still_run_if_numba_moves_a_private_part(move):
    ran = subprocess.run([sys.executable, "-c", MOVED.format(move=move)], capture_output=True, text=True)
    assert ran.stdout.strip() == str([rollout(a, chain(0.5), 500).regret for a in (DoubleQ(), PlainQ)]), (
        ran.stderr
    )
    assert ("@compiled classes run as Python" in ran.stderr) == ("rewrite" in move)
