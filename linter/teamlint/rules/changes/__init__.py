"""Rules about a change: each tree may be valid, and the harm lies in the difference."""
