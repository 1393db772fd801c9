"""Runs a command, and prints its exit status, wall time, CPU time and peak memory in bytes.

A process inherits its parent's peak memory, so this runs as a script of its own, with almost no imports.
"""

import os
import sys
import time

if __name__ == "__main__":
    silenced = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silenced), 0)
    wall = time.perf_counter() - start
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(os.waitstatus_to_exitcode(status), wall, usage.ru_utime + usage.ru_stime, memory)
