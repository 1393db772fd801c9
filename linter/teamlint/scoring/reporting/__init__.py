"""Reports on runs and labels: as JSON, in the terminal and as a page."""
