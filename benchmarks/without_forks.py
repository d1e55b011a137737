"""The ``segassess`` command as on Windows and macOS, where it cannot fork."""

import multiprocessing

from segassess.__main__ import main

multiprocessing.current_process().daemon = True  # such a process may have no children
main()
