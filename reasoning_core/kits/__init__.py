"""Formal domains that several families share: their types, samplers, solvers, renderings and step fields."""
