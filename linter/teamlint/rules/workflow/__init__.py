"""The workflow language. Checks import its heavier modules only for a team that has workflows."""
