"""What `run` and `control` print and draw."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from rich.console import Console

from ..reports.tables import half_interval, interval, plain_table
from ..runs.bounds import Curve
from ..runs.regrets import Regrets

if TYPE_CHECKING:
    from ..runs.control import Returns


def print_runs(console: Console, result: Regrets) -> None:
    table = plain_table("agent", "seeds", _measure(result), "95% interval", "per step", "pseudo-regret")
    for spec, runs in result.runs.items():
        mean = np.mean(regrets := [run.regret for run in runs])
        rate, pseudo = mean / result.checkpoints[-1], np.mean([run.pseudo_regret for run in runs])
        table.add_row(
            spec, str(len(runs)), f"{mean:z,.1f}", interval(regrets), f"{rate:.3g}", f"{pseudo:,.1f}"
        )
    console.print(table)
    for bound in result.bounds:
        console.print("", *_about(bound, result), sep="\n")
    for each in result.withheld:
        console.print(
            f"\n{each.source} does not apply to {each.agent} here. It needs {'; '.join(each.unmet)}."
        )
    for note in result.notes:
        console.print(note)


def _measure(result: Regrets) -> str:
    return "regret" if result.mdp.gamma is None else "γ-regret"


def _about(curve: Curve, result: Regrets) -> Iterator[str]:
    steps, bound, first = result.checkpoints[-1], curve.values[-1], curve.informative_from
    if result.worst is None or bound >= steps:
        says = "vacuous, since no regret exceeds T"
    elif bound >= result.worst:
        says = f"vacuous, since the worst policy loses {result.worst:,.0f}"
    else:
        says = "informative"
    yield f"At T = {steps:,}, {curve.source} bounds the regret of {curve.agent} by {bound:,.0f}: {says}."
    yield f"On this MDP the bound is informative {f'from T = {first:,}' if first else 'at no T'}."
    runs = result.runs[curve.agent]
    if above := sum(min(run.regret, run.pseudo_regret) > bound for run in runs):
        yield f"{above:,} of the {len(runs):,} runs lost more than that."


def plot_runs(result: Regrets, path: Path) -> None:
    from ..reports import plots

    curves = {spec: np.array([run.regret_curve for run in runs]) for spec, runs in result.runs.items()}
    bands = {spec: (curve.mean(axis=0), half_interval(curve)) for spec, curve in curves.items()}
    bounds = {f"{each.source}, for {each.agent}": each.values for each in result.bounds}
    first = min((each.informative_from or np.inf for each in result.bounds), default=0)
    times = result.checkpoints.astype(float)
    plots.save(plots.regret_against_bounds(times, bands, bounds, times < first, _measure(result)), path)


def print_returns(console: Console, result: "Returns") -> None:
    table = plain_table("environment", "seeds", "mean", "95% interval", "median", *result.published)
    for id, returns in result.returns.items():
        figures = f"{np.mean(returns):.1f}", interval(returns), f"{np.median(returns):.1f}"
        table.add_row(
            id, str(len(returns)), *figures, *(str(each.get(id, "")) for each in result.published.values())
        )
    console.print(table)
