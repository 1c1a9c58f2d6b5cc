"""The pytest plugin: a claim in a test file is a test, and the run ends with the verdict table.

pytest loads this module in every run, a stranger's too, so it imports the rest only once it meets a claim.
"""

import sys
from pathlib import Path
from typing import Any

import pytest

from .outputs import require_outputs, write_json

PROPERTY = "gammaregret"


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
            require_outputs(config.option.claim_json)
        except ValueError as error:
            raise pytest.UsageError(str(error)) from None
    config.pluginmanager.register(Verdicts(config))


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, obj: object) -> pytest.Item | None:
    claims = sys.modules.get("gammaregret.theory.checking.claims")
    if claims is None or type(obj) is not claims.Claim:
        return None
    claim: Any = obj
    return ClaimItem.from_parent(collector, name=claim.id, claim=claim)


class ClaimItem(pytest.Item):
    def __init__(self, *, claim: Any, **options: Any):
        super().__init__(**options)
        self.claim = claim
        self.extra_keyword_matches.add(getattr(claim.function, "__name__", claim.id))
        for marked in (claim, claim.function):
            for mark in getattr(marked, "pytestmark", []):
                self.add_marker(getattr(pytest.mark, mark.name).with_args(*mark.args, **mark.kwargs))

    def runtest(self) -> None:
        from .theory.checking import check

        result = check(self.claim, self.config.option.claim_seed, self.config.option.claim_effort)
        # As JSON, it can come from an xdist worker.
        self.user_properties.append((PROPERTY, result.to_json()))
        if not result.as_expected:
            pytest.fail(str(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Verdicts:
    def __init__(self, config: pytest.Config):
        self.option = config.option
        self.in_a_worker = hasattr(config, "workerinput")
        self.rows: list[Any] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self.rows += [row for name, row in report.user_properties if name == PROPERTY]

    def pytest_sessionfinish(self) -> None:
        if self.option.claim_json and not self.in_a_worker:
            from .report import document

            if str(path := self.option.claim_json) == "-":
                print()  # pytest has not ended its line of dots.
            write_json(path, document(self.rows, self.option.claim_seed, self.option.claim_effort))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.rows:
            from .report import print_verdicts, terminal

            console = terminal(force_terminal=terminalreporter.hasmarkup)
            with console.capture() as table:
                print_verdicts(console, self.rows)
            terminalreporter.section("claims")
            terminalreporter.write(table.get())
