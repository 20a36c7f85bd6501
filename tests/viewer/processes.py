import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def view_command(*arguments):
    """Yields the address that `roboscout view` prints. It must stop cleanly when asked."""
    command = [sys.executable, "-m", "roboscout", "view", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
            _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (0, "")
