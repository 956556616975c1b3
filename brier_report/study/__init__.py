"""One parameter file's inputs, read once."""
