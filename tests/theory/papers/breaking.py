import inspect
import sys
from types import ModuleType

from gammaregret.theory.ledger import CLAIMS
from gammaregret.theory.statements.claims import claims_in


def broken(id, old, new):
    """The claim, from its module's text with one piece replaced."""
    original = sys.modules[CLAIMS[id].globals["__name__"]]
    source = inspect.getsource(original)
    assert source.count(old) == 1
    module = ModuleType(original.__name__)
    module.__package__ = original.__package__
    exec(source.replace(old, new), vars(module))
    return next(claim for claim in claims_in(module) if claim.id == id)
