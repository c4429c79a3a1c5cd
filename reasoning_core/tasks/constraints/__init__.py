"""Logic grids, orderings, knights and knaves, and clauses: each asks for one value that its clues force."""
