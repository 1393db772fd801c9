"""The data folder: its place, its files and locks, and the JSON and timestamps in them."""
