"""Proving on this machine that a CLI judge is confined."""
