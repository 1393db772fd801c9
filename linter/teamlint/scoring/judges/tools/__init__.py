"""The judges, with one module for each tool that holds all of its facts."""
