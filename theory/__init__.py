"""What is claimed, and how a claim is tried. Nothing here prints."""

from typing import TYPE_CHECKING

from .._base.lazy import on_first_use

if not TYPE_CHECKING:
    __getattr__ = on_first_use(__name__, {})  # For the modules that have moved.
