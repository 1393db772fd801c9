"""Times teamlint on generated teams, beside other linters. Run it as `python -m benchmarks`."""
