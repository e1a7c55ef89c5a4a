"""Listening on a port."""

import errno
import logging
import socket
import sys

import uvicorn
from fastapi import FastAPI

from gumption.errors import GumptionError

log = logging.getLogger(__name__)

_SWITCH_SECONDS = 0.0005  # a look-up gives up Python's lock for each row, and by default waits 5 ms for it


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise GumptionError(f"Port {port} is in use. Choose another with --port.") from error
        raise GumptionError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error
    # Connections inherit this. Without it, a body waits 40 ms for the client to acknowledge the headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_of(app: FastAPI) -> uvicorn.Server:
    """There is no access log, since URLs hold what people look up."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        lifespan="on",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until interrupted."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    log.info("Serving %s (the API is described at /docs). Press Ctrl+C to stop.", address(listener))
    if app.state.service.studies:
        log.info("Raters go to %s/review", address(listener))
    server_of(app).run([listener])
