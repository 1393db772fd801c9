"""Lints a TeamAI team repo by computing what every member would receive.

The command line and its JSON are the public interface. The modules below are internal.
"""

__version__ = "0.1.0"
