"""Write, load, compare and verify archives. docs/archives.md describes the format."""
