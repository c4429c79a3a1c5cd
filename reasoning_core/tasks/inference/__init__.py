"""Rules and causes: defaults, missing facts, kinship and causal graphs."""
