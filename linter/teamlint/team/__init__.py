"""The typed model of a team repo: a module for each kind of resource."""
