"""The parameter file that `init` proposes."""
