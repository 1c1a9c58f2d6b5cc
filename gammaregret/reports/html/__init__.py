"""The results of `gammaregret verify` as one HTML file, which opens offline."""

from .costs import cost_figure, read_costs
from .options import Options
from .page import write_report

__all__ = ["Options", "cost_figure", "read_costs", "write_report"]
