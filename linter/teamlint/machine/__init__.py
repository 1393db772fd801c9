"""A member's machine: teamai's config and clones, their own models, the hooks and the judges."""
