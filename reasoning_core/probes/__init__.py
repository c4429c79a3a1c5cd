"""Cheap solvers for each family, written from a reading of its samplers. The contract suite shows that they fail."""
