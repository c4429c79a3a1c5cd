"""Expressions: one parser, exact evaluation, polynomials, and the check of a reduction one operation at a time."""
