"""Stories in which things, beliefs and referents must be kept track of."""
