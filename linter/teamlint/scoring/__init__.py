"""The runtime that judges finished agent work. Linting never imports it."""
