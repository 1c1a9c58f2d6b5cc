"""A figure inside the page."""

from base64 import b64encode
from io import BytesIO

from matplotlib import rc_context
from matplotlib.figure import Figure

from ..plots import default_style

INCHES = (5.2, 3.8)  # Small enough that a phone can shrink a plot and keep its labels legible.


@default_style()
def data_url(figure: Figure) -> str:
    """The same figure gives the same bytes."""
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "path"}), BytesIO() as file:
        figure.savefig(file, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
        return "data:image/svg+xml;base64," + b64encode(file.getvalue()).decode()


def plot_url(figure: Figure) -> str:
    figure.set_size_inches(INCHES)
    return data_url(figure)
