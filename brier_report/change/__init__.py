"""Why two pieces of evidence give different scores."""
