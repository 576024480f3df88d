import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def url():
    command = [sys.executable, "-m", "literatim", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stderr.readline().split()[-1]
        finally:
            server.kill()
