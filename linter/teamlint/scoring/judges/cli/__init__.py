"""Coding-agent CLIs as judges: a profile for each family of tools, and one launcher."""
