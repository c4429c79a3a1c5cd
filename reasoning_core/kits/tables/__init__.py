"""Tables: their types, random contents, seven text formats, and their cells as the fields of steps."""
