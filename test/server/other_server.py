"""A further throwaway server, beside the one that the PG* variables name."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_WITH_SERVER = Path(__file__).parents[2] / "scripts/with-server"


@contextmanager
def other_server() -> Iterator[str]:
    """Gives the folder of its socket. It lives until its input closes, so it cannot outlive the tests."""
    command = [str(_WITH_SERVER), "sh", "-c", 'echo "$PGHOST" && exec cat']
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        host = server.stdout.readline().strip()
        assert host, "the server did not start"
        yield host
