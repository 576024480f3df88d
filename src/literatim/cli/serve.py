"""`literatim serve`"""

import socket
from typing import Annotated

import typer

from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.cli.models import config_of, open_reader


def command(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    model: options.Model = None,
    decode: options.Decode = None,
    refine: options.Refine = None,
    detector: options.Detector = None,
    threads: options.Threads = None,
) -> None:
    """Serve a web page to try it on, and POST /v1/read."""
    with extra("serve"):
        import uvicorn

        from literatim.serve.app import build_app

    reader, config = open_reader(model, threads, decode, refine, detector), config_of(model)
    app = build_app(reader, config.context.default if config.has_dial else None)
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    with socket.create_server((host, port), family=family, backlog=1024) as listener:
        # Connections inherit it. Without it, a body waits 40 ms for its header's acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        say(f"serving on http://{name}:{listener.getsockname()[1]}")
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
