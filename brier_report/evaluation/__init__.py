"""Evidence to results."""
