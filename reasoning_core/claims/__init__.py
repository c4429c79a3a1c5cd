"""Find the statements of a free text that can be decided, and say whether each holds."""
