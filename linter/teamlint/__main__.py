import os
import sys

# `python -m` puts the current folder first on the path, and nothing in a linted repo may be imported.
if sys.path[0] in ("", os.getcwd()):
    del sys.path[0]

from teamlint.cli import main

main()
