"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad input. The command line prints it as one line, and any other error as a traceback."""
