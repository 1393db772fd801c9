"""What each possible member receives, and why. Nothing else implements precedence."""
