"""`literatim serve`"""

import socket
from dataclasses import replace
from typing import Annotated

import typer

from literatim.cli.console import extra, say
from literatim.cli.models import Models, with_model_flags
from literatim.models.hub import PUBLISHED, SECOND_MODEL_NAME


@with_model_flags()
def command(
    models: Models,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
) -> None:
    """Serve a web page to try it on, and an API to read, verify and find."""
    with extra("serve"):
        import uvicorn

        from literatim.serve.app import build_app
        from literatim.serve.limits import SHUTDOWN_SECONDS

    # No request may start a download, so only a model that is here already is taken unasked.
    if not models.second_model and PUBLISHED[SECOND_MODEL_NAME].is_here:
        models = replace(models, second_model=SECOND_MODEL_NAME)
    reader = models.open(may_fork=False)
    config = reader.engine.config
    default = config.context.default if config.capabilities.is_ctc else None
    app = build_app(reader, default, bool(models.second_model))
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    with socket.create_server((host, port), family=family, backlog=1024) as listener:
        # Connections inherit it. Without it, a body waits 40 ms for its header's acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        say(f"serving on http://{name}:{listener.getsockname()[1]}")
        settings = uvicorn.Config(
            app, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS
        )
        uvicorn.Server(settings).run([listener])
