"""A formula as one tree: how LaTeX is read into it, and how it is typeset, evaluated and proved.

Nothing here knows a claim.
"""
