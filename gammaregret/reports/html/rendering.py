"""From a template to a file. All that it is given is escaped."""

import inspect
import shlex
from importlib.metadata import version
from pathlib import Path

import jinja2

from ..._base.files import write_text
from ..._base.text import printable, without_folders
from .. import tables
from .statements import paragraphs


def write_page(path: Path, template: str, **values: object) -> None:
    page = _environment().get_template(template).render(values, version=version("gammaregret"))
    write_text(path, printable(page))


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        paragraphs=paragraphs,
        without_folders=without_folders,
        informative=tables.informative,
        tightness=tables.tightness,
        figure=tables.figure,
        regimes=tables.regimes,
        by_gamma=tables.by_gamma,
        links=tables.links,
        failure_rate=tables.failure_rate,
        no_such_id=tables.no_such_id,
        cleandoc=inspect.cleandoc,
        quote=shlex.quote,
        thousands="{:,}".format,
        xy=lambda point: f"{point.real:.1f},{point.imag:.1f}",
    )
    return environment
