"""A probability that one event happens."""
