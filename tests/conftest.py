import signal
import sys
from importlib import import_module
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import scipy.special

# A background job starts with Ctrl-C ignored, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def peer(monkeypatch):
    """Imports a module of a peer, with the names put back that its libraries have since dropped."""
    if not (folder := Path(sys.prefix) / "peers").is_dir():
        pytest.skip("`make bench` and `make test-slow` install the peers")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(scipy.special, "btdtri", scipy.special.betaincinv, raising=False)
    monkeypatch.setattr(np, "infty", np.inf, raising=False)
    monkeypatch.setattr(gymnasium.logger, "set_level", lambda level: None, raising=False)
    with np.errstate(all="ignore"):
        yield import_module


@pytest.fixture
def unshrunk(monkeypatch):
    """For a test that asks only whether a fault is found. Shrinking the counterexample takes far longer."""
    monkeypatch.setattr("gammaregret.theory.checking.witnesses.shrinking.SHRINKS", 0)


@pytest.fixture
def unproved(monkeypatch):
    """For a test of the search alone, to which the solver would add its own counterexamples."""
    from gammaregret.theory.checking.formulas import solver

    monkeypatch.setattr(solver, "consult", lambda *_, **__: solver.Outcome())
