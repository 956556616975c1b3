"""Whether an archive, or a run, holds what its records give."""
