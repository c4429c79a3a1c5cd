"""Tasks that rewrite a string, a list or a term step by step."""
