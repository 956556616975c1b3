"""Files or frames to one table of records, each with a status: read, join, classify."""
