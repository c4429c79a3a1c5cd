"""Programs: find an input, infer a function, and fill a table of best values."""
