"""What one member's machine adds to the team's files. Everything here is read, and nothing written."""
