"""`meter.py FILE COMMAND…` runs the command, and writes its times and peak memory to the file.

It is a small process of its own because Linux counts the parent's memory in a child's peak.
"""

import os
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
    seconds = time.perf_counter() - start
    with Path(sys.argv[1]).open("w") as file:
        print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
