"""Judges that are asked over HTTP. They are offered no tools, so they see the prompt and nothing else."""
