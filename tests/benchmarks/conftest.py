"""Figures beside their targets, in a table after the run and in `--benchmark-json`. None is asserted."""

import pytest
from threadpoolctl import threadpool_limits

FIGURES = pytest.StashKey[list]()


@pytest.fixture(scope="session")
def figure(pytestconfig):
    """`figure("Speed-up", 52.1, target="at least 40")` adds a row to the table."""
    rows = pytestconfig.stash.setdefault(FIGURES, [])
    return lambda name, value, target="": rows.append({"name": name, "value": float(value), "target": target})


@pytest.fixture(autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    if rows := config.stash.get(FIGURES, []):
        width = max(len(row["name"]) for row in rows)
        terminalreporter.section("figures")
        terminalreporter.line(f"{'Figure':{width}}  {'Value':>9}  Target", bold=True)
        for row in rows:
            terminalreporter.line(f"{row['name']:{width}}  {row['value']:z9.3g}  {row['target']}".rstrip())


def pytest_benchmark_update_json(config, output_json):
    output_json["figures"] = config.stash.get(FIGURES, [])
