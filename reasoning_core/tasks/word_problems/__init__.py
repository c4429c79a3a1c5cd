"""Stories about quantities."""
