"""The server under 32 clients on loopback, beside RapidOCR called in process."""

import asyncio
import itertools
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import typer

from benchmarks.common import as_files, print_machine, print_table, read_by_command
from benchmarks.rivals import Rapid

_CLIENTS, _RIVAL_CROPS = 32, 1000


def main(data: Path, seconds: int = 60) -> None:
    print_machine()
    with TemporaryDirectory() as scratch:
        paths = [crop.path for crop in as_files(data, Path(scratch))]
        np.random.default_rng(0).shuffle(paths)
        expected = read_by_command(Path(scratch))
        requests = [(_request(Path(path).read_bytes()), expected[path]) for path in paths]
        rapid, start = Rapid(), time.perf_counter()
        rapid.read(paths[:_RIVAL_CROPS])
        rival = _RIVAL_CROPS / (time.perf_counter() - start)
    command = [sys.executable, "-m", "literatim", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stderr.readline().rpartition(":")[2])
            times, wrong, memory = asyncio.run(_load(port, server.pid, requests, seconds))
        finally:
            server.terminate()
    rate, (median, worst) = len(times) / seconds, np.percentile(times, (50, 99)) * 1000
    rows = {
        "requests": f"{len(times):,}",
        "failed, or unlike the command's answer": wrong,
        "crops a second": f"{rate:.0f}, which is {rate / rival:.1f} times RapidOCR's {rival:.0f}",
        "median, and 99th percentile": f"{median:.0f} ms, {worst:.0f} ms",
        "memory after each quarter": ", ".join(f"{size / 1e6:.0f}" for size in memory) + " MB",
    }
    print_table(["measure", "figure"], rows.items())


def _request(image: bytes) -> bytes:
    """Made ahead and by hand: the clients share the server's cores, and must take little."""
    part = b'--cut\r\nContent-Disposition: form-data; name="image"; filename="crop"\r\n\r\n'
    body = part + image + b"\r\n--cut--\r\n"
    head = b"POST /v1/read HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n" % len(body)
    return head + b"Content-Type: multipart/form-data; boundary=cut\r\n\r\n" + body


async def _load(
    port: int, pid: int, requests: list[tuple[bytes, dict]], seconds: int
) -> tuple[list[float], int, list[int]]:
    turns, times, wrong, memory = itertools.cycle(requests), [], [], []

    async def client(until: float) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while (start := time.perf_counter()) < until:
            request, expected = next(turns)
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            times.append(time.perf_counter() - start)
            wrong.append(json.loads(body) != expected)
        writer.close()

    async def watch() -> None:
        for _ in range(4):
            await asyncio.sleep(seconds / 4)
            memory.append(psutil.Process(pid).memory_info().rss)

    await asyncio.sleep(1)  # until it has started
    await asyncio.gather(watch(), *(client(time.perf_counter() + seconds) for _ in range(_CLIENTS)))
    return times, sum(wrong), memory


if __name__ == "__main__":
    typer.run(main)
