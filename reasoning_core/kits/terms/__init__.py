"""First-order terms and lambda terms."""
