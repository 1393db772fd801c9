"""Reading what an agent said and did from its tool's own files."""
