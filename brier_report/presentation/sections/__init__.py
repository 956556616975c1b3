"""The sections that every kind of forecast has, one to a file. One with nothing to say gives no blocks."""
