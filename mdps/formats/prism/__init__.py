"""The explicit files of PRISM and Storm."""
