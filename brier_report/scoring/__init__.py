"""Statistics: arrays in, small frozen values out. docs/methods.md has the formulas."""
