"""The ``segassess`` command as on Windows and macOS, where it cannot fork."""

from segassess.__main__ import main
from segassess_common import parallel

if __name__ == "__main__":
    parallel._can_fork = lambda: False
    main()
