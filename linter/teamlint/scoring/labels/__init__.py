"""Labels: what judges and people decided, stored here and published to the team."""
