"""Space and time: constructions in the plane, walks on a grid, and the order of events."""
