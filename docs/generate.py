"""Write the parts of the manual that come from the code: `python docs/generate.py [--no-figures]`."""

import json
import re
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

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
    DoubleQ,
    GenerativeKernelQ,
    Uniform,
    rollout,
)
from gammaregret.mdps import (
    AverageReward,
    Discounted,
    Episodic,
    Gaussian,
    Gram,
    Matern,
    NeuralTangent,
    Simulator,
    TabularMDP,
    garnet,
    read_mdp,
    solve,
)
from gammaregret.reports.html.costs import cost_figure, read_costs
from gammaregret.reports.plots import log_axes, regret_against_bounds
from gammaregret.theory.ledger import LEDGER, LIBRARY
from gammaregret.theory.papers.liu.double_q_regret import REGRET
from gammaregret.theory.papers.yeh.sample_complexity import Q_ERROR, sizes

DOCS = Path(__file__).parent


LEDGER_PAGE = """\
# The ledger

These claims come with the project, and are model-written. `gammaregret show ID` prints one in full,
with its hypotheses, source and proof. `make docs` writes this page.

## The two sources

`gammaregret verify` checks these claims of Liu (2022), of Yeh (2024) and of our
[mended proof](errata.md#another-proof-for-algorithm-3). Unmarked ones survive. An id that ends in
`-literal` is the statement as our copy reads. Unless a claim draws them, p = δ = 0.05.

Where a tightness is near 1, the bound is sharp. Its constant was chosen to be the best, or it is reached
in a limit: as γ → 1, as a sum approaches its integral, or at an extreme ridge, where each direction of the
features adds all or none of its share.

| Id | Summary |
| --- | --- |
{ledger}

## The library

`make classics` checks these. Each survives unless it is marked, and a number is its
[tightness](tutorial.md#what-a-pass-says) on seed 0. *Seen* says how the statement reached us. Unless it was
read, a slip may not be its authors'. `show` explains refutations, and says from when a regret bound is
informative: `gammaregret show jin18/thm-1 S=2 A=2 H=2`. Where a paper has O(·), we check an explicit bound,
from its appendix or derived along its proof.

| Id | Source | Seen | Result |
| --- | --- | --- | --- |
{library}
"""


def summary(claim):
    if claim.expected in ("refuted", "vacuous"):
        return f"[**{claim.expected.capitalize()}.**](errata.md)"
    paragraph = " ".join(claim.statement.split("\n\n")[0].split())
    return "**Proved.** " * (claim.expected == "proved") + re.sub(r"[|*_<]", r"\\\g<0>", paragraph)


def ledger_page(tightness):
    """`tightness` has a figure, as text, for each id of the library that has one."""

    def row(claim):
        result = tightness.get(claim.id, "") if claim.expected == "survived" else f"**{claim.expected}**"
        return f"| `{claim.id}` | {claim.source} | {claim.seen.removeprefix('read at ')} | {result} |"

    return LEDGER_PAGE.format(
        ledger="\n".join(f"| `{c.id}` | {summary(c)} |" for c in LEDGER.values()),
        library="\n".join(map(row, LIBRARY.values())),
    )


def printed_tightness():
    page = (DOCS / "ledger.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^\| `(\S+)` \|.*\| (-?\d\S*) \|$", page, re.MULTILINE))


def measured_tightness():
    """What `make classics` last measured, if it has been run."""
    results = DOCS.parent / ".gammaregret" / "classics.json"
    rows = json.loads(results.read_bytes())["claims"] if results.exists() else []
    return {row["id"]: f"{row['tightness']:#.3g}" for row in rows if row["tightness"] is not None}


def regret_of_double_q():
    """Four arms, of which the last is better by 0.2. The uniform agent shows what a broken one would do."""
    mdp, times = (
        TabularMDP(np.ones((1, 4, 1)), [[0.8, 0.8, 0.8, 1]], 0.5),
        np.geomspace(10, 10**8, 80).astype(int),
    )
    agents = {"Algorithm 2": DoubleQ(), "uniformly random": Uniform()}
    curves = {
        name: rollout(agent, mdp, times[-1], checkpoints=times).regret_curve for name, agent in agents.items()
    }
    bands, shape = (
        {name: (curve, 0 * curve) for name, curve in curves.items()},
        {"S": 1, "A": 4, "gamma": 0.5},
    )
    vacuous = times <= REGRET.informative_from(**shape)
    return regret_against_bounds(times, bands, {"the bound": REGRET(**shape, T=times)}, vacuous)


HARD_INSTANCES = [  # Each agent with its paper's constants, its instance, and the length of its run.
    (UCB1(), "bandit:actions=10", AverageReward(), 10**7),
    (OFUL(), "linear_mdp:states=1,actions=10,bernoulli=true", AverageReward(), 10**7),
    (UCRL2(), "jaksch", AverageReward(), 10**8),
    (UCBQ(), "combination_lock", Episodic(4), 10**8),
    (UCBVI(), "combination_lock", Episodic(4), 10**9),
    (PSRL(), "riverswim", Episodic(20), 10**7),
    (LSVIUCB(), "linear_mdp", Episodic(3), 10**8),
    (KOVI(), "combination_lock", Episodic(4), 2 * 10**8),
    (DiscountedUCBVI(), "riverswim", Discounted(0.95), 10**8),
]


def regret_on_hard_instances():
    figure = Figure(figsize=(10, 8), layout="constrained")
    panels = figure.subplots(3, 3, subplot_kw={"xscale": "log", "yscale": "log"})
    for axes, (agent, source, setting, steps) in zip(panels.flat, HARD_INSTANCES, strict=True):
        mdp, times = read_mdp(source, setting=setting), np.geomspace(100, steps, 80).round()
        for player, style in ((agent, "C0"), (Uniform(), "k:")):
            axes.plot(times, rollout(player, mdp, steps, checkpoints=times).pseudo_regret_curve, style)
        axes.set_title(f"{type(agent).__name__} on {source.partition(':')[0]}, {setting}", fontsize="medium")
    figure.legend(axes.lines, ["the agent", "uniformly random play"], loc="outside upper center", ncols=2)
    figure.supxlabel("steps T")
    figure.supylabel("pseudo-regret")
    return figure


def error_against_samples():
    mdp, rounds, noise = garnet(gamma=0.5, states=10, actions=3), 20, 0.3
    gram = Gram(0.5 ** np.abs(np.arange(30) - np.arange(30)[:, None]))
    points, optimal = np.geomspace(10, 10**5, 13).round().astype(int), solve(mdp).q_values
    figure, axes = log_axes("samples, J·L", "‖Q̂ − Q*‖")
    for pick, label in {"variance": "by largest variance", "random": "at random"}.items():
        agents = [GenerativeKernelQ(gram, count, rounds, noise, pick) for count in points]
        errors = [
            [np.abs(agent.fit(mdp, seed).q_values - optimal).max() for seed in range(20)] for agent in agents
        ]
        low, median, high = np.quantile(errors, [0.1, 0.5, 0.9], axis=1)
        axes.plot(points * rounds, median, marker=".", label=f"points picked {label}")
        axes.fill_between(points * rounds, low, high, alpha=0.2)
    axes.plot(
        points * rounds, Q_ERROR(**sizes(mdp, gram), J=points, L=rounds, noise=noise), "k", label="the bound"
    )
    axes.axhline(mdp.gamma / (1 - mdp.gamma), color="grey", linestyle=":", label="γH, which holds for free")
    axes.legend()
    return figure


def information_gain():
    """On the sphere in R³, so d = 2. The one-hot action adds a constant coordinate."""
    sphere = np.random.default_rng(0).standard_normal((8000, 3))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    domain = Simulator(
        sample=lambda s, a, rng: s, reward=lambda s, a: 0, candidates=sphere, n_actions=1, gamma=0
    )
    points = np.geomspace(10, 2000, 9).round().astype(int)

    def polynomial(decay):
        return points ** (1 / decay) * np.log(points) ** (1 - 1 / decay)

    kernels = {
        "Matérn ν = ½, β_p = 3/2": (Matern(0.5), polynomial(1.5)),
        "Matérn ν = 5/2, β_p = 7/2": (Matern(2.5), polynomial(3.5)),
        "tangent, β_p = 3/2": (NeuralTangent(scale=0.5), polynomial(1.5)),
        "Gaussian, β_e = ½": (Gaussian(0.5), np.log(points) ** 3),
    }
    figure, axes = log_axes("J", "information gain Γ")
    for label, (kernel, rate) in kernels.items():
        gains = [GenerativeKernelQ(kernel, count, 1).fit(domain).information_gain for count in points]
        (line,) = axes.plot(points, gains, marker=".", label=label)
        axes.plot(points, rate * gains[-1] / rate[-1], linestyle="--", linewidth=1, color=line.get_color())
    axes.plot([], "k--", linewidth=1, label="the slides' rate, through the last point")
    axes.legend()
    return figure


def architecture():
    layers = {
        "front door": ["cli", "runner", "runs", "sweep", "reports", "latex", "collection"],
        "theory": ["papers", "agent_checks", "strategies", "quantities", "checking", "statements"],
        "algorithms": ["tabular", "bandits", "kernel", "regression", "running"],
        "mdps": ["tabular", "settings", "families", "kernels", "solvers", "formats"],
        "_base": ["checks", "errors", "files", "workers"],
    }
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(5.9, -0.5))
    axes.set_axis_off()

    def row(y, title, names, colour):
        axes.text(0.05, y, title, va="center", weight="bold")
        box = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": colour}
        places = np.linspace(0.25, 0.93, len(names))
        for x, name in zip(places, names, strict=True):
            axes.text(x, y, name, ha="center", va="center", bbox=box)
        return places

    def arrow(start, end):
        axes.annotate("", end, start, arrowprops={"arrowstyle": "->"})

    for y, (layer, parts) in enumerate(layers.items()):
        axes.axhspan(y - 0.42, y + 0.42, xmin=0.04, color=f"C{y}", alpha=0.15, linewidth=0)
        row(y, layer, parts, f"C{y}")
    arrow((0.028, -0.4), (0.028, 4.4))
    axes.text(0, 2, "imports", rotation=90, va="center")
    places = row(5.4, "in checking", ["stored", "search", "confirm", "shrink", "verdict"], "C1")
    for left, right in pairwise(places):
        arrow((left + 0.05, 5.4), (right - 0.05, 5.4))
    return figure


def draw_figures():
    for draw in (
        architecture,
        regret_of_double_q,
        regret_on_hard_instances,
        error_against_samples,
        information_gain,
    ):
        draw().savefig(DOCS / "figures" / f"{draw.__name__.replace('_', '-')}.png", dpi=110)
    if (benchmark := DOCS.parent / ".benchmarks" / "latest.json").exists():  # From `make bench`.
        cost_figure(read_costs(benchmark)).savefig(DOCS / "figures" / "kernel-update.png", dpi=110)


if __name__ == "__main__":
    (DOCS / "ledger.md").write_text(ledger_page(printed_tightness() | measured_tightness()), encoding="utf-8")
    if sys.argv[1:] != ["--no-figures"]:
        draw_figures()
