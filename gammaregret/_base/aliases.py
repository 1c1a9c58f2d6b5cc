"""The import paths of earlier releases. Each gives the very module that now stands at its new path."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

ROOT = "gammaregret."

# The modules of a package move with it, unless they have a row of their own.
MOVED = {
    "algorithms.actor_critic": "algorithms.tabular.actor_critic",
    "algorithms.bases": "algorithms.regression.bases",
    "algorithms.batch_regression": "algorithms.regression.batch",
    "algorithms.blind": "algorithms.tabular.fixed_policies",
    "algorithms.chance": "algorithms.running.splitmix",
    "algorithms.compiled": "algorithms.running.compiled",
    "algorithms.double_q": "algorithms.tabular.double_q",
    "algorithms.episodes": "algorithms.running.episodes",
    "algorithms.exact": "algorithms.regression.exact",
    "algorithms.features": "algorithms.regression.features",
    "algorithms.generative": "algorithms.kernel.generative_kernel_q",
    "algorithms.history": "algorithms.kernel.kernel_q_continuous",
    "algorithms.kernel_q": "algorithms.kernel.kernel_q",
    "algorithms.loop": "algorithms.running.loop",
    "algorithms.named": "algorithms.registry",
    "algorithms.optimism": "algorithms.kernel.optimism",
    "algorithms.pairs": "algorithms.regression.pairs",
    "algorithms.passes": "algorithms.regression.gram_loops",
    "algorithms.picking": "algorithms.kernel.max_variance",
    "algorithms.planner": "algorithms.kernel.kernel_planner",
    "algorithms.protocol": "algorithms.running.protocol",
    "algorithms.q_learning": "algorithms.tabular.q_learning",
    "algorithms.softmax": "algorithms.running.softmax",
    "algorithms.tournament": "algorithms.running.tournament",
    "algorithms.world_model": "algorithms.kernel.world_model",
    "control": "cli.control",
    "dqn": "cli.dqn",
    "html_report": "reports.html",
    "inputs": "collection.inputs",
    "mdps.layouts": "mdps.formats.layouts",
    "mdps.reading": "mdps.formats.reading",
    "mdps.solver": "mdps.solvers",
    "outputs": "reports.outputs",
    "plots": "reports.plots",
    "report": "reports.tables",
    "runs": "cli.run",
    "selection": "collection.selection",
    "show": "cli.show",
    "solutions": "cli.solve",
    "theory.agents": "theory.agent_checks",
    "theory.agents.likeness": "theory.agent_checks.reference_match",
    "theory.checking.bounds": "theory.statements.bounds",
    "theory.checking.claims": "theory.statements.claims",
    "theory.checking.comparison": "theory.statements.comparison",
    "theory.checking.horizon": "theory.statements.horizon",
    "theory.checking.hunt": "theory.checking.schedule",
    "theory.checking.proof": "theory.statements.obligations",
    "theory.gain": "theory.quantities.gain",
    "theory.liu": "theory.papers.liu",
    "theory.symbols": "theory.papers.symbols",
    "theory.yeh": "theory.papers.yeh",
    "verify": "cli.verify",
    "workers": "_base.workers",
}


def keep_released_paths() -> None:
    """Ahead of Python's own finder, which would run a module of a moved package a second time."""
    sys.meta_path.insert(0, _Aliases())


def _new_path(name: str) -> str | None:
    old, rest = name.removeprefix(ROOT), ""
    while old and old not in MOVED:
        old, _, last = old.rpartition(".")
        rest = f".{last}{rest}"
    return ROOT + MOVED[old] + rest if old and name.startswith(ROOT) else None


class _Aliases(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _new_path(name) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(str(_new_path(module.__name__)))
