"""A parser for each test runner. `results(text)` takes plain text, and yields one result for each run."""
