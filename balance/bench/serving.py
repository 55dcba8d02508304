"""The workbench's server. It listens on this machine alone, and answers only its own page."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from bokeh.application import Application
from bokeh.application.handlers.function import FunctionHandler
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from tornado import httpserver, httputil, ioloop, netutil, web

from ..reports.common.files import StorageError
from ..scenarios.inputs.errors import ScenarioError
from .choices import Choices
from .page import Page
from .questions import Questions
from .take_away_view import DOWNLOADS

ADDRESS = "127.0.0.1"

_HOSTS = (ADDRESS, "localhost")
_FORGET_CLOSED_PAGES_MS = 5000
_MOST_REQUEST_BYTES = 1_000_000
# The browser itself then refuses anything from the internet. Only a notebook on this machine may frame the page.
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'self' http://127.0.0.1:* http://localhost:* vscode-webview: vscode-file:"
)


class _WithPolicy(web.OutputTransform):
    def transform_first_chunk(self, status_code: int, headers: Any, chunk: bytes, finishing: bool) -> Any:
        headers["Content-Security-Policy"] = _POLICY
        headers["X-Content-Type-Options"] = "nosniff"
        return status_code, headers, chunk


class _Refusal(web.RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.finish(f"The workbench answers only its own page, at {ADDRESS}.")


class _DownloadHandler(web.RequestHandler):
    def initialize(self, questions: Questions) -> None:
        self._questions = questions

    async def get(self, name: str) -> None:
        if name not in DOWNLOADS:
            raise web.HTTPError(404)
        try:
            choices = Choices.from_text(self.get_argument("choices", ""))
            content = await asyncio.to_thread(DOWNLOADS[name].make, self._questions, choices)
        except (ScenarioError, StorageError) as error:
            self.set_status(400)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.write(str(error))
            return
        self.set_header("Content-Type", DOWNLOADS[name].media_type)
        self.set_header("Content-Disposition", f'attachment; filename="{name}"')
        self.write(content)


class _LocalOnly(BokehTornado):
    """Refuses a request under another host's name, as after DNS rebinding, and one that another site's page makes."""

    hosts: list[str]

    def find_handler(self, request: httputil.HTTPServerRequest, **settings: Any) -> Any:
        origin = request.headers.get("Origin")
        is_own_origin = origin is None or origin in (f"http://{host}" for host in self.hosts)
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        is_visit = request.headers.get("Sec-Fetch-Mode") == "navigate" and request.path == "/"
        if request.host in self.hosts and is_own_origin and (is_visit or not is_foreign):
            return super().find_handler(request, **settings)
        return self.get_handler_delegate(request, _Refusal)


class Server:
    """Serves the workbench on a thread of its own, from the moment that it is made.

    Parameters
    ----------
    questions : Questions
    port : int
        0 takes any that is free.
    on_choices : callable
        Is told of every change on any page.
    """

    def __init__(self, questions: Questions, port: int, on_choices: Callable[[Choices], None]) -> None:
        try:
            self._sockets = netutil.bind_sockets(port, ADDRESS)
        except (OSError, OverflowError) as error:
            reason = getattr(error, "strerror", None) or error
            raise ScenarioError("port", f"{port} cannot be used ({reason}); choose another, or 0 for any.") from None
        self.port: int = self._sockets[0].getsockname()[1]
        self._questions = questions
        self._on_choices = on_choices
        started = Future[Callable[[], Any]]()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)), daemon=True)
        self._thread.start()
        self._ask_to_stop = started.result()

    @property
    def url(self) -> str:
        return f"http://{ADDRESS}:{self.port}/"

    def close(self) -> None:
        if self._thread.is_alive():
            self._ask_to_stop()
            self._thread.join()

    async def _serve(self, started: Future[Callable[[], Any]]) -> None:
        stop = asyncio.Event()
        try:
            server = self._bokeh_server()
            server.start()
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(partial(asyncio.get_running_loop().call_soon_threadsafe, stop.set))
        await stop.wait()
        server.stop(wait=False)

    def _bokeh_server(self) -> BaseServer:
        hosts = [f"{host}:{self.port}" for host in _HOSTS]

        def fill(document: Any) -> None:
            Page(document, self._questions, self._on_choices)

        application = _LocalOnly(
            {"/": Application(FunctionHandler(fill))},
            extra_websocket_origins=hosts,
            extra_patterns=[(r"/files/([\w.]+)", _DownloadHandler, {"questions": self._questions})],
            unused_session_lifetime_milliseconds=6 * _FORGET_CLOSED_PAGES_MS,
            check_unused_sessions_milliseconds=_FORGET_CLOSED_PAGES_MS,
            websocket_max_message_size_bytes=_MOST_REQUEST_BYTES,
            log_function=lambda handler: None,
        )
        application.hosts = hosts
        application.add_transform(_WithPolicy)
        http = httpserver.HTTPServer(application, max_body_size=_MOST_REQUEST_BYTES)
        http.add_sockets(self._sockets)
        return BaseServer(ioloop.IOLoop.current(), application, http)
