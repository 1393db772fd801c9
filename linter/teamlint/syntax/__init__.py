"""YAML and frontmatter, read as teamai reads them, as values with positions."""
