"""Asking a model for a label, through a confined CLI or an API."""
