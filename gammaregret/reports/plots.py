"""Figures. None goes through pyplot, so none needs a display, and none reads the user's matplotlibrc."""

from base64 import b64encode
from collections.abc import Mapping
from functools import partial
from io import BytesIO
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib import rc_context, style
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from numpy.typing import NDArray

from .._base.checks import Floats
from .._base.errors import InputError
from .._base.files import atomically
from .._base.text import printable

Mask = NDArray[np.bool_]
Bands = Mapping[str, tuple[Floats, Floats]]

# matplotlib reads its settings both as a figure is built and as it is saved, so do both under this.
default_style = partial(style.context, "default")
INCHES = (5.2, 3.8)  # Small enough that a phone can shrink a plot and keep its labels legible.


@default_style()
def require_format(path: Path) -> None:
    """Some formats need what may not be installed, as .pgf needs LaTeX, so a small figure is tried."""
    if _format(path) not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"cannot tell what kind of picture {path} is: end its name in .png, .svg or .pdf")
    sample = Figure(figsize=(1, 1))
    sample.text(0, 0, "γ-regret")
    try:
        sample.savefig(BytesIO(), format=_format(path))
    except Exception as error:  # Each of matplotlib's writers has errors of its own.
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"cannot write {path} here, so end its name in .png, .svg or .pdf: {cause}"
        ) from None


def _format(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


@default_style()
def save(figure: Figure, path: Path) -> None:
    with atomically(path) as draft:
        figure.savefig(draft, format=_format(path), dpi=120)


@default_style()
def data_url(figure: Figure) -> str:
    """The same figure gives the same bytes."""
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "path"}), BytesIO() as file:
        figure.savefig(file, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
        return "data:image/svg+xml;base64," + b64encode(file.getvalue()).decode()


def plot_url(figure: Figure) -> str:
    figure.set_size_inches(INCHES)
    return data_url(figure)


def log_axes(x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    return figure, figure.add_subplot(xscale="log", yscale="log", xlabel=x, ylabel=y)


def literal(text: str) -> str:
    """matplotlib reads $…$ as mathematics, and hides a label that starts with an underscore."""
    return "\N{ZERO WIDTH SPACE}" * text.startswith("_") + printable(text).replace("$", r"\$")


@default_style()
def against_bounds(
    times: Floats, curves: Bands, bounds: Mapping[str, Floats], vacuous: Mask, x: str, y: str, free: str = ""
) -> Figure:
    """Each curve is a mean and half the width of its interval. The axis has no place for a value ≤ 0.

    `free` labels a line at the horizon itself.
    """
    figure, axes = log_axes(literal(x), y)
    least = 1e-6 if free else 0  # A smaller regret is 0, but for rounding.
    shown = {label: np.where(mean > least, mean, np.nan) for label, (mean, _) in curves.items()}
    for label, mean in shown.items():
        axes.plot(times, mean, label=literal(label) + " (never positive)" * bool(np.isnan(mean).all()))
    for (label, bound), line in zip(bounds.items(), cycle(("k-", "k--", "k-."))):
        axes.plot(times, bound, line, label=literal(label))
    if free:
        axes.plot(times, times, ":", color="grey", label=free)
    axes.margins(x=0)
    bottom, top = axes.set_ylim(axes.get_ylim())  # An interval that holds 0 then runs off the figure.
    for mean, (_, half) in zip(shown.values(), curves.values(), strict=True):
        axes.fill_between(times, np.maximum(mean - half, bottom), mean + half, alpha=0.2)
    if vacuous.any():
        label = f"{'every' if len(bounds) > 1 else 'the'} bound is vacuous"
        axes.fill_between(
            times, bottom, top, where=vacuous.tolist(), color="grey", alpha=0.12, linewidth=0, label=label
        )
    axes.legend(fontsize="small")
    return figure


def regret_against_bounds(
    times: Floats, curves: Bands, bounds: Mapping[str, Floats], vacuous: Mask, measure: str = "γ-regret"
) -> Figure:
    return against_bounds(times, curves, bounds, vacuous, "steps T", measure, "T, which holds for free")
