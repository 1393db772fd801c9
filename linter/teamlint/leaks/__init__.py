"""Credentials and internal addresses in text, for the rules and for redaction."""
