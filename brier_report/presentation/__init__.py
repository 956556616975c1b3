"""Results to sentences, tables and figures."""
