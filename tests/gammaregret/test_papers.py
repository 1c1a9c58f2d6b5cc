"""A paper from outside the package gets all that ours get. It is the one in docs/papers.md."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import sympy
from matplotlib.figure import Figure

from gammaregret import Bound, InputError, Paper, at_most, claim

PAGE = Path(__file__).parents[2] / "docs" / "papers.md"
BLOCKS = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
RUN = ["run", "bandit:bernoulli=false", "--gamma", "0", "--steps", "500", "--seeds", "2", "--workers", "1"]


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "greedy").mkdir()
    (tmp_path / "greedy" / "__init__.py").write_text("\n".join(BLOCKS), encoding="utf-8")


@pytest.fixture
def legends(monkeypatch):
    """The labels of each figure that is saved."""
    seen, save = [], Figure.savefig

    def spy(figure, *arguments, **options):
        seen.extend(axes.get_legend_handles_labels()[1] for axes in figure.axes)
        return save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", spy)
    return seen


@pytest.mark.usefixtures("paper")
def test_verify_and_the_report(command, legends):
    status, out, _ = command("verify", "greedy", "--effort", "quick", "--html", "report.html")
    assert (status, "2 survived, 1 proved" in out or "1 proved, 2 survived" in out) == (0, True), out
    page = Path("report.html").read_text(encoding="utf-8")
    assert page.count('<img class="plot"') == 2
    assert "The bound is vacuous until n = 10." in page
    assert re.search(r"The bound is vacuous until T = \d+\.", page)
    assert any({"try-each", "the bound"} <= set(labels) for labels in legends)


@pytest.mark.usefixtures("paper")
def test_show(command):
    out = command("show", "greedy::try-each/regret", "A=4", "repeats=5", "T=100").out
    assert "Informative from T = 16.\nAt T = 100 the bound is 15.000: informative." in out


@pytest.mark.usefixtures("paper")
def test_run_draws_each_agents_own_bound(command, legends):
    agents = ["--agent", "double-q", "--agent", "greedy::try-each:repeats=3"]
    status, out, _ = command(*RUN, *agents, "--plot", "run.png", "--json", "run.json")
    document = json.loads(Path("run.json").read_bytes())
    assert status == 0
    assert [row["claim"] for row in document["bounds"]] == ["liu/thm-4.2.1", "try-each/regret"]
    assert document["bounds"][1]["bound"] == 3 * (document["actions"] - 1)
    assert "Theorem 1 bounds the regret of greedy::try-each:repeats=3" in out
    assert {"Theorem 1, for greedy::try-each:repeats=3", "Liu (2022), Theorem 4.2.1, for double-q"} <= set(
        legends[-1]
    )


@pytest.mark.usefixtures("paper")
def test_a_mistyped_agent_is_named(refused):
    assert "did you mean 'try-each'" in refused(*RUN, "--agent", "greedy::try-ech")


@pytest.mark.usefixtures("paper")
@pytest.mark.slow
def test_an_installed_paper_joins_the_ledger_and_a_broken_one_costs_only_itself(tmp_path):
    (tmp_path / "greedy-1.dist-info").mkdir()
    (tmp_path / "greedy-1.dist-info" / "METADATA").write_text("Name: greedy\nVersion: 1\n")
    (tmp_path / "greedy-1.dist-info" / "entry_points.txt").write_text(
        "[gammaregret.papers]\ngreedy = greedy\nbroken = absent_package\n"
    )
    (elsewhere := tmp_path / "elsewhere").mkdir()

    def run(*arguments):
        program = Path(sys.executable).with_name("gammaregret")
        options = {"cwd": elsewhere, "env": os.environ | {"PYTHONPATH": str(tmp_path)}, "text": True}
        return subprocess.run([program, *arguments], check=True, capture_output=True, **options)

    verified = run("verify", "try-each/regret", "--effort", "quick", "--json", "-")
    (row,) = json.loads(verified.stdout)["claims"]
    assert (row["verdict"], row["file"], row["witness"]["file"]) == ("survived", None, None)
    assert "the installed paper 'broken' is left out" in verified.stderr
    assert "Theorem 1 bounds the regret of try-each" in run(*RUN, "--agent", "try-each").stdout


def test_a_paper_or_a_bound_that_is_badly_made_says_why():
    lemma = claim()(lambda: at_most(1, 2))
    with pytest.raises(InputError, match="list of claims"):
        Paper("Mine", lemma)
    with pytest.raises(InputError, match="claim with an upper bound"):
        Paper("Mine", bounds={"double-q": lemma})
    with pytest.raises(InputError, match="did you mean 'peek'"):
        Paper("Mine", agents={"peek": dict}, bounds={"peak": lemma})
    with pytest.raises(InputError, match="bound= takes a Bound"):
        claim(bound=1)
    with pytest.raises(InputError, match="must be one symbol"):
        Bound(1, trivial=2, horizon="2T")


def edit(old, new):
    file = Path("greedy/__init__.py")
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.usefixtures("paper")
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def observe", "def update", "needs a method observe(state,"),
        ("self.totals.argmax", "self.total.argmax", "__init__.py, line"),
        ('"A T repeats"', '"A T m"', "needs a value for m: give the agent an attribute"),
    ],
)
def test_a_slip_in_an_agent_or_its_bound_gets_one_line(command, old, new, cause):
    edit(old, new)
    status, _, err = command(*RUN, "--agent", "greedy::try-each")
    assert (status, cause in err.splitlines()[-1]) == (2, True), err


@pytest.mark.usefixtures("paper")
def test_a_curve_that_fails_does_not_cost_the_report(command):
    edit('"try-each": TryEach', '"try-each": lambda: TryEach("two")')
    with pytest.warns(UserWarning, match="try-each/regret has no curve"):
        assert command("verify", "greedy::regret", "--effort", "quick", "--html", "r.html").status == 0
    assert "try-each/regret" in Path("r.html").read_text("utf-8")


@pytest.mark.usefixtures("paper")
def test_a_sweep_finds_an_agent_from_its_plan_and_notices_an_edit(command, refused):
    Path("plans").mkdir()
    Path("plans/p.toml").write_text(
        'mdps = ["bandit"]\nagents = ["../greedy::try-each"]\ngammas = [0]\nsteps = [50]\nseeds = 1\n'
    )
    assert command("sweep", "plans/p.toml", "--out", "out", "--workers", 1).status == 0
    edit("argmax", "argmin")
    assert "agent files" in refused("sweep", "plans/p.toml", "--out", "out", "--workers", 1)


def test_a_bound_that_turns_vacuous_again_says_where():
    steps = sympy.Symbol("T", positive=True)
    assert Bound(1 + steps**2 / 100, steps, steps).answers({}, None) == ["Informative from T = 2 to 98."]


def test_rounding_at_a_far_crossing_is_no_end(command):
    out = command("show", "liu/thm-4.2.1", "S=100", "A=4", "gamma=0.999").out
    assert re.search(r"Informative from T = [\d,]+\.\n", out)


@pytest.mark.usefixtures("paper")
def test_a_bound_with_no_value_at_first_is_saved_and_drawn(command):
    edit("Bound((A - 1) * repeats,", "Bound(sympy.sqrt(T * sympy.log(sympy.log(T))),")
    assert command(*RUN, "--agent", "greedy::try-each", "--json", "r.json", "--plot", "r.png").status == 0
    assert json.loads(Path("r.json").read_bytes())["bound_curve"][0] is None
