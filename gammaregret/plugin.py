"""The pytest plugin: a claim in a test file is a test, and the run ends with the verdict table.

pytest loads this module in every run, a stranger's too, so it imports the rest only once it meets a claim.
"""

import io
import sys
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ._base.errors import InputError
from ._base.signals import interruptible
from .reports.outputs import require_outputs, write_json

if TYPE_CHECKING:
    from .records import Record, Report
    from .theory.proof_graph import ProofGraph

PROPERTY = "gammaregret"
OUTCOME = pytest.StashKey[list[Any]]()  # A claim's record and its graph, as plain data.


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gammaregret", "claims")
    group.addoption("--claim-seed", type=int, default=0, metavar="N", help="seed of the search")
    group.addoption("--claim-effort", choices=["quick", "standard", "deep"], default="standard")
    group.addoption("--claim-json", type=Path, metavar="F", help="write the verdicts here")


def pytest_configure(config: pytest.Config) -> None:
    if config.option.claim_seed < 0:
        raise pytest.UsageError("--claim-seed must be at least 0")
    if config.option.claim_json:
        try:
            require_outputs({"--claim-json": config.option.claim_json})
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        stack = ExitStack()
        stack.enter_context(interruptible())
        config.add_cleanup(stack.close)
    config.pluginmanager.register(Verdicts(config))


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Module | pytest.Class, name: str, obj: Any) -> Any:
    claims = sys.modules.get("gammaregret.theory.statements.claims")
    claim: Any = obj.__func__ if type(obj) is staticmethod else obj
    if claims is None or type(claim) is not claims.Claim:
        return None
    from .collection.claim_tests import collect

    return collect(collector, name, claim, _keep)


def _keep(item: pytest.Item, record: "Record", graph: "ProofGraph[str]") -> None:
    item.user_properties.append((PROPERTY, record.to_json()))
    item.stash[OUTCOME] = [vars(record), {key: tuple(lemma) for key, lemma in graph.items()}]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if OUTCOME in item.stash:
        setattr(report, PROPERTY, item.stash[OUTCOME])  # As plain data, it can come from an xdist worker.
        del item.stash[OUTCOME]
    return report


class Verdicts:
    def __init__(self, config: pytest.Config):
        self.option = config.option
        self.in_a_worker = hasattr(config, "workerinput")
        self.records: list[dict[str, Any]] = []
        self.lemmas: dict[str, Any] = {}
        self.interruption: str | None = None

    def report(self) -> "Report":
        from .records import Options, Record, Report
        from .theory.proof_graph import Lemma, ProofGraph

        graph = ProofGraph({key: Lemma(*lemma) for key, lemma in self.lemmas.items()})
        options = Options(self.option.claim_seed, self.option.claim_effort)
        report = Report(options, graph=graph, interruption=self.interruption)
        return report.with_records(Record(**record) for record in self.records)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if outcome := getattr(report, PROPERTY, None):
            record, lemmas = outcome
            self.records.append(record)
            self.lemmas |= lemmas

    def pytest_keyboard_interrupt(self) -> None:
        self.interruption = f"interrupted after {len(self.records)} claims"

    def pytest_sessionfinish(self) -> None:
        if self.option.claim_json and not self.in_a_worker:
            if str(path := self.option.claim_json) == "-":
                print()  # pytest has not ended its line of dots.
            write_json(path, self.report().to_json())

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.records:
            from .reports.tables import print_verdicts, terminal

            console = terminal(force_terminal=terminalreporter.hasmarkup, file=(table := io.StringIO()))
            print_verdicts(console, self.report().records)
            # For one character that the console lacks, pytest would escape all the text, line ends too.
            encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
            terminalreporter.section("claims")
            terminalreporter.write(table.getvalue().encode(encoding, "backslashreplace").decode(encoding))
