"""Measuring a judge on cases whose right label is known."""
