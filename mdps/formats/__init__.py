"""MDPs in files and in other libraries: a module for each format, and what they share."""
