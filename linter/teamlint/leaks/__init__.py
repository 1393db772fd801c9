"""Finds credentials and internal addresses in decoded text, for rules and for redaction."""

from teamlint.leaks.masking import MASK, redact
from teamlint.leaks.model import HostPolicy, Leak
from teamlint.leaks.scan import find_leaks

__all__ = ["MASK", "HostPolicy", "Leak", "find_leaks", "redact"]
