"""How a sweep ends: a CSV, a plot, and the exponents of regret in T and in H = 1/(1 − γ)."""

import csv
import io
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from rich.console import Console

from .._base.files import strict_json, write_text
from ..collection.catalogue import ledger_papers
from ..reports import plots
from ..reports.tables import Row, plain_table
from .plan import Cell, Plan

WORST = "(the worst MDP)"  # The bounds speak of the worst MDP for each γ and T, not of any one.
SHOWN_FAILURES = 5

Means = dict[tuple[str, str], dict[tuple[float, int], float]]  # [MDP, agent][γ, T]


def summarize(console: Console, plan: Plan, rows: Sequence[Row], out: Path) -> None:
    write_text(out / "results.csv", _csv(rows))
    means = _means(plan, rows)
    fits: list[Row] = [
        {"mdp": mdp, "agent": agent, **_exponents(grid)} for (mdp, agent), grid in means.items()
    ]
    write_text(out / "exponents.json", strict_json({"format": 1, "exponents": fits}))
    plots.save(_figure(plan, means), out / "regret.png")

    table = plain_table("mdp", "agent", "exponent of T", "of 1/(1 − γ)", left=2)
    for fit in fits:
        table.add_row(fit["mdp"], fit["agent"], *("" if fit[x] is None else f"{fit[x]:z.2f}" for x in "TH"))
    for paper in ledger_papers():
        for name, exponents in paper.exponents.items():
            table.add_row(name, paper.title, *(f"{exponent:.2f}" for exponent in exponents))
    console.print(table)
    console.print("\nAn exponent needs two values on its axis, and mean regrets that are all positive.")
    for line in dict.fromkeys(_notes(plan, rows)):
        console.print(line)
    console.print(f"Wrote results.csv, exponents.json and regret.png in {out}.")


def _notes(plan: Plan, rows: Sequence[Row]) -> Iterator[str]:
    for (name, _), model in plan.models.items():
        yield from (f"{name}: {note}" for note in getattr(model, "notes", ()))
    if failed := [row for row in rows if row["error"] is not None]:
        yield f"{len(failed):,} cells failed. results.csv has each error."
        causes = dict.fromkeys(f"  {r['mdp']}, {r['agent']}, γ = {r['gamma']}: {r['error']}" for r in failed)
        yield from itertools.islice(causes, SHOWN_FAILURES)


def _csv(rows: Sequence[Row]) -> str:
    text, columns = io.StringIO(), [*Cell._fields, "regret", "error"]
    table = ([_inert(row[column]) for column in columns] for row in rows)
    csv.writer(text, lineterminator="\n").writerows([columns, *table])
    return text.getvalue()


def _inert(value: object) -> Any:
    """An apostrophe keeps a name from being a formula in a spreadsheet."""
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") else value


def _means(plan: Plan, rows: Sequence[Row]) -> Means:
    regrets = defaultdict(list)
    for row in rows:
        if row["error"] is None:
            regrets[row["mdp"], row["agent"], row["gamma"], row["steps"]].append(row["regret"])
    means: Means = defaultdict(dict)
    for (mdp, agent, gamma, steps), seeds in regrets.items():
        means[mdp, agent][gamma, steps] = float(np.mean(seeds))
    for (_, agent), grid in list(means.items()) * (len(plan.mdps) > 1):
        for point, mean in grid.items():
            means[WORST, agent][point] = max(mean, means[WORST, agent].get(point, mean))
    return means


def _exponents(grid: dict[tuple[float, int], float]) -> dict[str, float | None]:
    """The least-squares a and b of ln(mean regret) = c + a ln T + b ln H."""
    fitted: dict[str, float | None] = {"T": None, "H": None}
    axes = {"T": np.log([float(steps) for _, steps in grid]), "H": -np.log1p([-gamma for gamma, _ in grid])}
    axes = {name: logs for name, logs in axes.items() if np.ptp(logs) > 0}
    if axes and min(grid.values()) > 1e-6:  # Less is 0, but for rounding.
        design = np.column_stack([*axes.values(), np.ones(len(grid))])
        fitted |= zip(axes, np.linalg.lstsq(design, np.log(list(grid.values())))[0].tolist(), strict=False)
    return fitted


@plots.default_style()
def _figure(plan: Plan, means: Means) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    by_steps, by_gamma = figure.subplots(1, 2, subplot_kw={"xscale": "log", "yscale": "log"})
    gamma, steps = max(plan.gammas), max(plan.steps)
    by_steps.set(xlabel="steps T", ylabel="mean γ-regret", title=f"γ = {gamma}")
    by_gamma.set(xlabel="1/(1 − γ)", title=f"T = {steps:,}")
    for number, ((mdp, agent), grid) in enumerate(means.items()):
        style: dict[str, Any] = {"marker": "os^v"[number // 10 % 4], "markersize": 3, "color": f"C{number}"}
        style |= {"color": "k", "linestyle": "--"} if mdp == WORST else {}
        shown = sorted((g, t, mean if mean > 1e-6 else np.nan) for (g, t), mean in grid.items())
        for axes, points in (
            (by_steps, [(t, mean) for g, t, mean in shown if g == gamma]),
            (by_gamma, [(1 / (1 - g), mean) for g, t, mean in shown if t == steps]),
        ):
            label = plots.literal(f"{agent} on {mdp}") if axes is by_steps else None
            axes.plot([x for x, _ in points], [y for _, y in points], label=label, **style)
    times, horizons = sorted(plan.steps), [1 / (1 - g) for g in sorted(plan.gammas)]
    by_steps.plot(times, times, ":", color="grey", label="T, which holds for free")
    by_gamma.plot(horizons, [steps] * len(horizons), ":", color="grey")
    for axes, ticks in ((by_steps, times), (by_gamma, horizons)):
        if ticks[-1] < 20 * ticks[0]:  # The labels of a short log axis run into each other.
            axes.set_xticks([], minor=True)
            axes.set_xticks(ticks, [f"{tick:,.10g}" if tick % 1 == 0 else f"{tick:.3g}" for tick in ticks])
    figure.legend(loc="outside right upper", fontsize="x-small")
    return figure
