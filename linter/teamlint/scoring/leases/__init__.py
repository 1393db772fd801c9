"""The lease protocol: which work is open, who holds it, and how it is settled."""
