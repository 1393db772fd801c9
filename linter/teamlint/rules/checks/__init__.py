"""A module for each family of rules. The Markdown file of the same name documents them."""
