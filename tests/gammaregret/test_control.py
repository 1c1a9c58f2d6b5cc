import json
import sys

import pytest

from gammaregret.cli.run import print_returns
from gammaregret.reports.tables import terminal
from gammaregret.runs import control


@pytest.fixture
def short(monkeypatch):
    monkeypatch.setattr(control, "STEPS", 120)
    monkeypatch.setattr(control, "EPISODES", 2)


def returns(command, *arguments):
    status, out, _ = command("control", *arguments, "--workers", 1, "--json", "-")
    document = json.loads(out)
    assert (status, document["format"]) == (0, 1)
    return document["returns"]


@pytest.mark.parametrize("agent", ["linear", "gaussian", "tuned"])
def test_the_four_tasks_run_unless_some_are_named(command, short, agent):
    found = returns(command, "--agent", agent, "--seeds", 1)
    assert list(found) == ["MountainCar-v0", "Pendulum-v1", "Acrobot-v1", "CartPole-v0"]
    assert found["Pendulum-v1"][0] < 0 < found["CartPole-v0"][0]


def test_a_seed_gives_the_same_return_in_any_company(command, short):
    first, second = returns(command, "pendulum", "--agent", "gaussian", "--seeds", 2)["Pendulum-v1"]
    alone = returns(command, "Pendulum-v1", "--agent", "gaussian", "--seeds", 1, "--first-seed", 1)
    assert alone["Pendulum-v1"] == [second] != [first]


def test_a_tabular_agent_runs_on_discrete_observations(command, short):
    (mean,) = returns(command, "FrozenLake-v1", "--agent", "q-learning", "--seeds", 1)["FrozenLake-v1"]
    assert 0 <= mean <= 1


def test_the_table_has_students_interval_beside_the_thesis(capsys):
    returns = {"CartPole-v0": [10, 20, 60], "Own": [1]}
    print_returns(terminal(), control.Returns("dqn", range(3), returns, control.published("dqn")))
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()] == [
        "environment seeds mean 95% interval median Liu (2022), dqn",
        "CartPole-v0 3 30.0 -35.7 to 95.7 20.0 149.6",
        "Own 1 1.0 1.0",
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--agent", "gausian"], "did you mean 'gaussian'"),
        (["--agent", "dqm"], "did you mean 'dqn'"),
        (["--agent", "tuned:hold=0"], "hold must be"),
        (["FrozenLake-v1", "--agent", "tuned"], "continuous states"),
        (["--agent", "double-q"], "needs a finite MDP"),
        (["MountainCarContinuous-v0", "--agent", "gaussian"], "discretization"),
        (["Nowhere-v0", "--agent", "gaussian"], "Nowhere"),
        (["--agent", "gaussian", "--seeds", 0], "--seeds"),
        (["--agent", "gaussian", "--json", "."], "folder"),
    ],
)
def test_bad_input_is_refused_before_the_work(refused, short, arguments, words):
    assert words in refused("control", *arguments, "--workers", 1)


@pytest.mark.parametrize(
    ("module", "agent", "extra"), [("gymnasium", "linear", "`gym`"), ("stable_baselines3", "dqn", "`dqn`")]
)
def test_a_missing_extra_is_named(refused, monkeypatch, module, agent, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert extra in refused("control", "--agent", agent)


@pytest.mark.slow
def test_dqn_trains_and_a_seed_settles_it(command, short):
    pytest.importorskip("stable_baselines3")
    first, again = (
        returns(command, "Pendulum", "CartPole", "--agent", "dqn", "--seeds", 1) for _ in range(2)
    )
    assert first == again
    assert first["Pendulum-v1"][0] < 0 < first["CartPole-v0"][0]
