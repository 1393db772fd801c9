"""Whom a change to a team reaches, and how."""
