import json
from pathlib import Path

import numpy as np
import pytest

from gammaregret.algorithms import LSVIUCB, UCBQ, rollout
from gammaregret.mdps import AverageReward, Episodic, combination_lock, linear_mdp
from gammaregret.sweep.exponents import fits
from gammaregret.sweep.plan import Plan
from gammaregret.theory.ledger import LIBRARY

CLAIMS = """
from gammaregret import at_most, claim
from gammaregret.mdps import Episodic, solve
from gammaregret.theory.strategies import tabular_mdps

@claim(over={"mdp": tabular_mdps(settings=Episodic)})
def episodic(mdp):
    return at_most(solve(mdp).values, 2)

@claim(over={"mdp": tabular_mdps()})
def discounted(mdp):
    return at_most(solve(mdp).values, 1 / (1 - mdp.gamma))
"""
PLAN = 'mdps = ["combination_lock:states=2"]\nagents = ["{}"]\n{}\nsteps = [600, 6000]\nseeds = 2\n'


def test_solve_gives_every_stage(command):
    document = json.loads(command("solve", "chain:states=2", "--horizon", 2, "--json", "-").out)
    assert (document["gamma"], document["horizon"], document["values"]) == (None, 2, {"0": 1, "1": 2})
    assert [stage["policy"]["0"] for stage in document["stages"]] == [1, 0]


def test_solve_gives_the_gain_the_span_and_the_diameter(command):
    status, out, err = command("solve", "chain:states=4", "--average", "--json", "-")
    document = json.loads(out)
    assert (status, document["gain"]["0"], document["span"], document["diameter"]) == (0, 1, 3, 3)
    assert "The diameter is 3." in err
    assert "diameter is infinite" in command("solve", "gym:FrozenLake-v1", "--average").out


def test_run_tells_an_agent_the_features(command):
    given = "--horizon", 3, "--agent", "lsvi-ucb", "--steps", 30_000, "--seeds", 1, "--workers", 1
    status, out, _ = command("run", "linear_mdp", *given, "--json", "-", "--plot", "regret.png")
    document, mdp = json.loads(out), linear_mdp(setting=Episodic(3))
    run, result = rollout(LSVIUCB(mdp.features), mdp, 30_000), document["agents"]["lsvi-ucb"]
    assert (status, document["bound"]) == (0, LIBRARY["jin20/thm-3.1"].bound(d=3, H=3, T=30_000))
    assert result["regrets"] + result["pseudo_regrets"] == pytest.approx([run.regret, run.pseudo_regret])
    assert Path("regret.png").stat().st_size


def test_run_draws_no_bound_of_another_setting(command):
    given = "--average", "--agent", "uniform", "--steps", 9, "--workers", 1, "--plot", "regret.png"
    document = json.loads(command("run", "chain", *given, "--json", "-").out)
    assert (document["bounds"], document["bound"]) == ([], None)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "the setting is missing"),
        (["--horizon", 0], "horizon must be an integer of at least 1, not 0"),
        (["--horizon", 3, "--gamma", 0], "--gamma and --horizon name different settings"),
        (["--horizon", 3, "--average"], "--horizon and --average"),
    ],
)
def test_exactly_one_setting_is_given(refused, flags, cause):
    assert cause in refused("solve", "chain", *flags)
    assert cause in refused("run", "chain", "--agent", "uniform", "--steps", 1, *flags)


@pytest.mark.parametrize("agent", ["double-q", "kernel-q", "double-q-literal", "ucrl2"])
def test_an_agent_of_another_setting_is_refused(refused, agent):
    assert "was given the episodic one" in refused(
        "run", "chain", "--horizon", 2, "--agent", agent, "--steps", 1
    )


def test_verify_tries_an_mdp_on_the_claims_of_its_setting(command):
    Path("claims.py").write_text(CLAIMS)
    given = (
        "verify",
        "claims.py",
        "--effort",
        "quick",
        "--workers",
        1,
        "--mdp",
        "chain:states=2",
        "--json",
        "-",
    )
    (row,) = json.loads(command(*given, "--horizon", 3, "--html", "report.html").out)["claims"]
    assert (row["id"], row["verdict"]) == ("episodic", "refuted")
    assert "with horizon 3" in Path("report.html").read_text()
    assert "--horizon 3" in Path("report.html").read_text()
    assert [row["id"] for row in json.loads(command(*given).out)["claims"]] == ["discounted"]


def test_a_sweep_over_horizons_resumes(command):
    Path("plan.toml").write_text(PLAN.format("ucbq", "horizons = [2, 3]"))
    assert command("sweep", "plan.toml", "--out", "out", "--workers", 1).status == 0
    header, *lines = Path("out/results.csv").read_text().splitlines()
    assert header == "mdp,agent,gamma,horizon,steps,seed,regret,error"
    assert (
        float(lines[-1].split(",")[-2])
        == rollout(UCBQ(), combination_lock(states=2, setting=Episodic(3)), 6000).regret
    )
    assert "of which 8 were done" in command("sweep", "plan.toml", "--out", "out").out


def test_a_sweep_of_average_reward_has_one_exponent(command, refused):
    Path("plan.toml").write_text(PLAN.format("uniform", "average = true"))
    assert command("sweep", "plan.toml", "--out", "out", "--workers", 1).status == 0
    (fit,) = json.loads(Path("out/exponents.json").read_text())["exponents"]
    assert (fit["T"], fit["H"]) == (pytest.approx(1, abs=0.05), None)
    Path("plan.toml").write_text(PLAN.format("uniform", "horizons = [1]"))
    assert "another plan" in refused("sweep", "plan.toml", "--out", "out")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("average = false", "lacks gammas, or horizons"),
        ("average = 1", "true or false"),
        ("horizons = [0]", "horizon must be an integer of at least 1"),
        ("horizons = [2.5]", "whole numbers"),
        ("horizons = [2]\ngammas = [0.5]", "gammas and horizons name different settings"),
        ("average = true", "UCBQ is made for the episodic setting"),
    ],
)
def test_a_plan_has_one_setting(refused, line, cause):
    Path("plan.toml").write_text(PLAN.format("ucbq", line))
    assert cause in refused("sweep", "plan.toml", "--out", "out")


def test_the_interval_of_an_exponent_holds_the_true_one():
    rng, held, widths = np.random.default_rng(0), 0, []
    plan = Plan(["m"], ["a"], [AverageReward()], [100, 10_000], 6, {}, {})
    for _ in range(300):
        rows = [
            cell.to_json() | {"regret": cell.steps**0.5 * rng.normal(1, 0.2), "error": None}
            for cell in plan.cells()
        ]
        (fit,) = fits(plan, rows)
        held += abs(fit["T"] - 0.5) <= fit["T_error"]
        widths.append(fit["T_error"])
    assert 270 <= held < 300
    assert np.median(widths) < 0.1


def test_a_curve_that_is_no_line_has_a_wide_interval_though_its_seeds_nearly_agree():
    plan = Plan(["m"], ["a"], [AverageReward()], [10, 100, 1000], 2, {}, {})
    (fit,) = fits(
        plan,
        [
            cell.to_json() | {"regret": min(cell.steps, 100) * (1 + cell.seed / 1e4), "error": None}
            for cell in plan.cells()
        ],
    )
    assert fit["T"] == pytest.approx(0.5)
    assert fit["T_error"] > 0.5
