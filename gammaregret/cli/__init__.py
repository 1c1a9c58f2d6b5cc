"""The command line. `commands` declares the options, and each other module does the work of one command."""

from .commands import app, main

__all__ = ["app", "main"]
