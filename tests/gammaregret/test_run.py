"""`run` and sweeps say of an agent only what holds of it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from gammaregret import InputError
from gammaregret.algorithms import OFUL, PSRL, UCBVI, DiscountedUCBVI, QLearning, Uniform, rollout
from gammaregret.mdps import AverageReward, Episodic, TabularMDP, bandit, chain, linear_mdp, write_mdp
from gammaregret.theory.quantities import worst_regret

STAGED = TabularMDP(np.ones((1, 2, 1)), [[[1, 0]], [[0, 0.9]]], setting=Episodic(2))
# Action 1 falls into a pair of states that lead only to each other.
PIT = TabularMDP(np.eye(3)[[[0, 1], [2, 2], [1, 1]]], [[1, 0], [0, 0], [0, 0]], gamma=0.9)
MINE = """
import numpy as np, sympy
from hypothesis import assume, strategies as st
from gammaregret import Bound, Paper, at_most, claim
from gammaregret.algorithms import QLearning, rollout
from gammaregret.theory.strategies import tabular_mdps

class Stubborn:
    def __init__(self, task, seed=0):
        self.rng = np.random.default_rng(seed)
    def act(self, state):
        return int(self.rng.integers(2))
    def observe(self, *step):
        pass

def ours(task):
    return QLearning()(task)

T = sympy.Symbol("T", positive=True)

OVER = {"mdp": tabular_mdps(1, 4, bernoulli=False), "steps": st.integers(1, 9)}

@claim(over=OVER, bound=Bound(T / 99, T, T))
def theorem(mdp, steps):
    assume(mdp.n_actions < 3)
    return at_most(rollout(Stubborn, mdp, steps).regret, steps / 99)

PAPER = Paper("Mine", agents={"stubborn": Stubborn}, bounds={"stubborn": theorem})
"""


@pytest.fixture
def run(command):
    Path("mine.py").write_text(MINE)

    def play(line, steps=200):
        status, out, err = command("run", *line.split(), "--steps", steps, "--seeds", 3, "--json", "-")
        assert status == 0, err
        return json.loads(out), " ".join(err.split())

    return play


@pytest.fixture
def sweep(command):
    Path("mine.py").write_text(MINE)

    def play(mdp, agent, steps=(100, 200, 400)):
        plan = {"mdps": [mdp], "agents": [agent], "gammas": [0.9], "steps": steps, "seeds": 3}
        Path("plan.toml").write_text("\n".join(f"{key} = {json.dumps(plan[key])}" for key in plan))
        return " ".join(command("sweep", "plan.toml", "--out", "out").out.split())

    return play


@pytest.mark.parametrize("agent", ["psrl", "ucbvi"])
def test_an_agent_that_pools_its_counts_refuses_stages_that_differ(refused, agent):
    write_mdp(STAGED, "staged.npz")
    assert "stages differ" in refused("run", "staged.npz", "--horizon", 2, "--agent", agent, "--steps", 9)


@pytest.mark.parametrize(
    ("agent", "mdp", "why"),
    [
        (PSRL(), TabularMDP(np.eye(2)[[[[0], [1]], [[1], [0]]]], [[0], [1]], Episodic(2)), "stages differ"),
        (DiscountedUCBVI(), bandit(gamma=0), "rewards are random"),
        (OFUL(np.ones((3, 2, 1))), PIT.with_setting(AverageReward()), "change the next state"),
    ],
)
def test_rollout_refuses_what_the_agent_cannot_learn(agent, mdp, why):
    with pytest.raises(InputError, match=why):
        rollout(agent, mdp, 10)


def test_stages_that_are_written_out_and_equal_are_learned():
    plain, staged = (TabularMDP(np.ones((1, 2, 1)), r, Episodic(2)) for r in ([[0, 1]], [[[0, 1]]] * 2))
    assert rollout(UCBVI(), staged, 100).regret == rollout(UCBVI(), plain, 100).regret


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        ("chain --horizon 3 --agent psrl", "drawn anew from the prior"),
        ("bandit --horizon 1 --agent ucbvi", "rewards that are not random"),
        ("chain --horizon 3 --agent ucbvi:c=0.1", "c = 7"),
        ("chain --horizon 3 --agent ucbq:c=1", "c ≥ √2"),
        ("chain --horizon 3 --agent lsvi-ucb:c=0.1", "c ≥ 1"),
        ("chain --horizon 3 --agent lsvi-ucb:ridge=9", "ridge = 1"),
        ("chain --horizon 3 --agent kovi:beta=0.1", "the default kernel, ridge and beta"),
        ("chain --horizon 3 --agent kovi:norm=0.1", "RKHS norm"),
        ("blind.npz --horizon 2 --agent lsvi-ucb", "linear in them"),
        ("blind.npz --horizon 2 --agent kovi", "RKHS norm"),
        ("bandit --average --agent ucb1:c=0", "c = 2"),
        ("chain --average --agent ucrl2:scale=0.1", "scale = 1"),
        ("bandit --average --agent ucrl2", "two states or more"),
        ("pit.npz --average --agent ucrl2", "a finite diameter"),
        ("bandit --gamma 0 --agent mine.py::stubborn", "rewards that are not random"),
        ("chain --gamma 0 --agent mine.py::stubborn", "one state"),
        ("bandit:bernoulli=false --average --agent mine.py::stubborn", "the discounted setting"),
        ("bandit:bernoulli=false --gamma 0 --agent mine.py::stubborn:seed=1", "the default seed"),
        ("bandit:bernoulli=false,actions=3 --gamma 0 --agent mine.py::stubborn", "assume"),
    ],
)
def test_a_bound_is_withheld_where_a_hypothesis_fails(run, line, needs):
    write_mdp(PIT, "pit.npz")
    write_mdp(TabularMDP(np.ones((1, 2, 1)), [[0, 1]], Episodic(2), features=np.ones((1, 2, 1))), "blind.npz")
    document, said = run(line)
    (withheld,) = document["withheld"]
    assert (document["bounds"], document["bound"]) == ([], None)
    assert needs in withheld["unmet"][0]
    assert needs in said
    assert "bounds the regret" not in said


@pytest.mark.parametrize(
    "line",
    [
        "chain --horizon 3 --agent ucbvi:delta=0.1",
        "staged.npz --horizon 2 --agent ucbq:c=2",
        "staged.npz --horizon 2 --agent kovi",
        "riverswim:states=20 --horizon 2 --agent lsvi-ucb",
        "large.npz --horizon 2 --agent lsvi-ucb",
        "riverswim --average --agent ucrl2",
        "bandit --gamma 0.5 --agent double-q:p=0.5",
    ],
)
def test_a_bound_is_shown_where_they_hold(run, line):
    write_mdp(STAGED, "staged.npz")
    write_mdp(linear_mdp(setting=Episodic(2), states=20), "large.npz")
    document, _ = run(line)
    assert (len(document["bounds"]), document["withheld"]) == (1, [])


def test_runs_that_break_a_bound_are_counted(run):
    assert "3 of the 3 runs lost more" in run("bandit:bernoulli=false --gamma 0 --agent mine.py::stubborn")[1]


def test_no_theorem_of_another_agent_is_shown(run, sweep):
    document, said = run("chain --gamma 0.9 --agent q-learning --plot regret.png")
    assert (document["bounds"], document["withheld"]) == ([], [])
    assert "Theorem" not in said + sweep("chain", "q-learning")


def test_a_bound_is_informative_once_the_worst_policy_would_break_it(run):
    line, mdp = "bandit:gap=0.3,bernoulli=false --gamma 0 --agent double-q", bandit(0, gap=0.3)
    first = run(line)[0]["informative_from"]
    (before, vacuous), (after, informative) = run(line, first - 1), run(line, first)
    assert worst_regret(mdp, first - 1) <= before["bound"] < first - 1
    assert after["bound"] < worst_regret(mdp, first)
    assert ": vacuous" in vacuous
    assert ": informative" in informative


def test_absorbed_runs_are_reported(run, sweep):
    write_mdp(PIT, "pit.npz")
    document, said = run("pit.npz --gamma 0.9 --agent uniform")
    falls = [rollout(Uniform(), PIT, 200, seed, record=True).actions.argmax() + 1 for seed in range(3)]
    assert document["agents"]["uniform"]["absorbed_at"] == falls
    assert "3 of 3 runs were absorbed" in said
    assert "9 of 9 runs were absorbed" in sweep("pit.npz", "uniform")
    for line in ("pit.npz --horizon 5", "riverswim --gamma 0.9", "bandit --average"):
        assert "absorbed" not in run(f"{line} --agent uniform")[1]


def test_runs_that_are_one_run_have_no_interval(run, sweep):
    interval = re.compile(r"\d to -?\d")
    assert interval.search(run("chain --gamma 0.9 --agent uniform")[1])
    said = run("chain --gamma 0.9 --agent mine.py::Stubborn")[1]
    assert "every seed gave the same regret" in said
    assert not interval.search(said)
    assert not re.search(r"± \d", sweep("chain", "mine.py::Stubborn"))
    (fit,) = json.loads(Path("out/exponents.json").read_bytes())["exponents"]
    assert (fit["T"] > 0, fit["T_error"]) == (True, None)


def test_old_rows_of_an_agent_that_is_built_on_q_learning_are_not_mixed_with_new_ones(sweep):
    def rows():
        return list(map(json.loads, log.read_text().splitlines()))

    def regrets(**options):
        return [rollout(QLearning(**options), chain(0.9), 500, seed).regret for seed in range(3)]

    sweep("chain", "mine.py::ours", [500])
    log = Path("out/results.jsonl")
    old = [row | {"regret": regret} for row, regret in zip(rows(), regrets(random_ties=False), strict=True)]
    lines = [json.dumps({key: row[key] for key in row if key != "absorbed_at"}) + "\n" for row in old]
    log.write_text("".join(lines))
    assert "3 were done already" in sweep("chain", "mine.py::ours", [500])
    assert log.read_text() == "".join(lines)

    log.write_text("".join(lines[:2]))
    assert "2 cells of your agents ran again" in sweep("chain", "mine.py::ours", [500])
    assert [row["regret"] for row in rows()] == regrets(random_ties=False)[:2] + regrets()
    assert "3 were done already" in sweep("chain", "mine.py::ours", [500])
