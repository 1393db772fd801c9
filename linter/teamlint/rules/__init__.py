"""The rules: a module for each family, with its documentation beside it."""
