from .costs import cost_figure as cost_figure
from .costs import read_costs as read_costs
from .page import write_report as write_report
from .paper import write_paper as write_paper
