"""`solve`, `run` and `verify --mdp` on a user's file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

EDGES = """idstatefrom,idaction,idstateto,probability,reward
home,walk,[b]park,1,-2
home,wait,home,1,-1
[b]park,play,[b]park,0.5,5
[b]park,play,bed,0.5,5
"""
PARK = 5 / (1 - 0.45)


@pytest.fixture(autouse=True)
def _files(command):
    Path("day.csv").write_text(EDGES)
    Path("thirds.csv").write_text(EDGES.replace("0.5,5\n[", "0.499999,5\n["))


def test_solve_answers_in_the_files_own_ids(command):
    status, out, err = command("solve", "day.csv", "--gamma", 0.9, "--json", "-")
    answer = json.loads(out)
    assert status == 0
    assert answer["values"] == pytest.approx({"home": 0.9 * PARK - 2, "[b]park": PARK, "bed": 0}, abs=1e-12)
    assert answer["policy"] == {"home": "walk", "[b]park": "play", "bed": None}
    assert 0 < answer["error_bound"] < 1e-11
    assert "[b]park  play" in err


def test_solve_says_what_it_rescaled(command):
    assert "rescaled" in command("solve", "thirds.csv", "--gamma", 0.9).out


def test_run_scales_rewards_and_gives_the_horizon(command):
    agents = ["--agent", "double-q", "--agent", "q-learning:epsilon=0.2", "--agent", "kernel-q"]
    options = [
        "--gamma",
        0.5,
        "--steps",
        3000,
        "--seeds",
        3,
        "--workers",
        1,
        "--plot",
        "r.png",
        "--json",
        "r.json",
    ]
    status, out, _ = command("run", "day.csv", *agents, *options)
    stored = json.loads(Path("r.json").read_text())
    assert status == 0
    assert "scaled to [0, 1] from [-2, 5]" in out
    assert stored["informative_from"] is None  # The worst policy goes to bed, and loses no more.
    assert "informative at no T" in out
    assert "vacuous" in out
    assert [len(runs["regrets"]) for runs in stored["agents"].values()] == [3, 3, 3]
    assert Path("r.png").read_bytes().startswith(b"\x89PNG")


def test_run_gives_the_regret_of_rollout(command):
    Path("arms.csv").write_text("idstatefrom,idaction,idstateto,probability,reward\n0,0,0,1,0\n0,1,0,1,1\n")
    out = command("run", "arms.csv", "--agent", "double-q", "--gamma", 0, "--steps", 20_000, "--seeds", 1).out
    assert "196.0" in out
    assert "14,226: informative" in out


def test_a_seed_gives_the_same_run_in_another_process(command):
    line = "run gym:FrozenLake-v1 --agent uniform --gamma 0.9 --steps 200 --seeds 8 --workers 1 --json -"
    arguments = line.split()
    program = f"from gammaregret.cli import main; main({arguments})"
    there = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert there == command(*arguments).out
    assert len(set(json.loads(there)["agents"]["uniform"]["regrets"])) > 1


def test_verify_tries_the_tabular_claims_on_it(command):
    status, out, _ = command(
        "verify", "--mdp", "day.csv", "--gamma", 0.99, "--effort", "quick", "--workers", 1, "--json", "-"
    )
    rows = {row["id"]: row for row in json.loads(out)["claims"]}
    assert status == 0
    assert (rows["liu/lem-4.2.3"]["verdict"], rows["liu/thm-4.2.1"]["verdict"]) == ("survived", "vacuous")
    assert "informative from T" in rows["liu/thm-4.2.1"]["note"]
    assert rows["liu/lem-4.2.3"]["witness"]["arguments"]["mdp"]["gamma"] == 0.99
    assert not any("literal" in id or "5.4" in id for id in rows)


def test_verify_refutes_a_users_claim_on_it(command):
    Path("mine.py").write_text(
        "from gammaregret import at_most, claim\nfrom gammaregret.theory.strategies import tabular_mdps\n"
        "small = claim('small', over={'mdp': tabular_mdps(2)})(lambda mdp: at_most(mdp.n_states, 2))"
    )
    status, out, _ = command("verify", "mine.py", "--mdp", "day.csv")
    assert (status, "3 > 2" in out) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve day.csv", "--gamma"),
        ("solve day.csv --gamma 1", "below 1"),
        ("solve day.csv --gamma 0.9999999999999999", "too close to 1"),
        ("solve night.csv --gamma 0.9", "night.csv"),
        ("run day.csv --gamma 0.9 --steps 5 --agent doubleq", "did you mean 'double-q'"),
        ("run day.csv --gamma 0.9 --steps 5 --agent q-learning:epsilom=1", "did you mean 'epsilon'"),
        ("run day.csv --gamma 0.9 --steps 5 --agent q-learning:epsilon=2", "epsilon"),
        ("run day.csv --gamma 0.9 --steps 0 --agent uniform", "--steps"),
        ("run day.csv --gamma 0.9 --steps 5 --agent uniform --plot regret.doc", ".png"),
        ("verify --gamma 0.5", "options of --mdp"),
        ("verify liu/lem-5.4.3 --mdp day.csv", "none is selected"),
        ("verify --mdp chain:states=9000", "at most 5,000"),
    ],
)
def test_bad_input_gets_one_line(refused, arguments, cause):
    assert cause in refused(*arguments.split())


def test_a_bound_below_t_is_vacuous_where_the_worst_policy_loses_less(command):
    out = command(
        "run", "bandit:gap=0.1", "--agent", "double-q", "--gamma", 0, "--steps", 20_000, "--seeds", 1
    ).out
    assert "14,226: vacuous, since the worst policy loses 2,000" in out
