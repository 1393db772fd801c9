"""Test evidence: what test runners printed, how strong that is, and which changes are risky."""
