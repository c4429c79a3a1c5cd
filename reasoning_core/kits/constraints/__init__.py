"""Variables with a few values each, clues about them, and a solver that propagates, assumes and refutes."""
