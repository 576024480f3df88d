"""`literatim serve`"""

import socket
from typing import Annotated

import typer

from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.cli.models import config_of, open_reader
from literatim.models.hub import DETECTOR, DETECTOR_NAME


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
        from literatim.serve.limits import SHUTDOWN_SECONDS

    # No request may start a download, so the detector is one that is here already.
    detector = detector or (DETECTOR_NAME if DETECTOR.cached() else None)
    if not detector:
        say("whole photos can't be read; `--detector ppocr` downloads their detector")
    reader, config = open_reader(model, threads, decode, refine, detector), config_of(model)
    app = build_app(
        reader, config.context.default if config.capabilities.context else None, bool(detector)
    )
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    with socket.create_server((host, port), family=family, backlog=1024) as listener:
        # Connections inherit it. Without it, a body waits 40 ms for its header's acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        say(f"serving on http://{name}:{listener.getsockname()[1]}")
        settings = uvicorn.Config(
            app, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS
        )
        uvicorn.Server(settings).run([listener])
