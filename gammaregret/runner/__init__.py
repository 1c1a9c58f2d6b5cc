"""The work of `verify`, `replay` and `paper`. It returns records, and the command line prints them."""
