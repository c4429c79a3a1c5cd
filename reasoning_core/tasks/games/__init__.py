"""Games for two players, and the behaviour of transition systems."""
