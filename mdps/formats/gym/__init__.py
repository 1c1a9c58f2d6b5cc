"""Gymnasium environments that publish their table `P`, as the toy-text ones do."""
