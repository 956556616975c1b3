"""Kinds of forecast."""
