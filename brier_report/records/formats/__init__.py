"""One reader for each kind of input. Each gives the wanted columns as text, in a SQL relation."""
