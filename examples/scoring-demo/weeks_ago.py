"""`weeks_ago.py N ARGUMENT...` is `teamlint ARGUMENT...` with its clock set back, to give the demo a past."""

import sys
from datetime import timedelta

from teamlint.cli import main
from teamlint.scoring.store import clock

if __name__ == "__main__":
    real_now, back = clock.now, timedelta(weeks=int(sys.argv.pop(1)))
    clock.now = lambda: real_now() - back
    main()
