"""Statistics on arrays, with no files, words or plots."""
