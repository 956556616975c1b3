"""Files and frames to tables of text."""
