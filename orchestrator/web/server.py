"""The web server. It listens on loopback and only reads."""

from __future__ import annotations

import asyncio
import os
import shlex
import socket
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import uvicorn
from cachetools import LRUCache, cached
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from orchestrator.errors import ArenaError
from orchestrator.text import digest
from orchestrator.web import rendering
from orchestrator.web.query import BadQuery, NotFound, Query
from orchestrator.web.snapshot import Snapshot
from orchestrator.web.visit import HOME, REPLAY, Site, Visit
from orchestrator.web.watcher import Watcher, message_of

LOOPBACK = "127.0.0.1"
# A foreign site can point its own name at this machine, but it cannot send one of these as `Host`.
HOSTS = [LOOPBACK, "localhost"]
HEADERS = [
    ("Content-Security-Policy", "frame-ancestors 'none'"),  # each page's head has the rest
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-cache"),
]
KEPT_PANELS = 128
FAILURES: dict[type[Exception], tuple[int, str]] = {
    BadQuery: (400, "This address cannot be used"),
    NotFound: (404, "Not found"),
}


def _panel_key(name: str, visit: Visit) -> Hashable:
    return name, visit.query, rendering.PANELS[name].stamp(visit)


class LivePages:
    def __init__(self, path: Path, port: int) -> None:
        command = shlex.join(["orchestrate", "web", str(path), "--port", str(port)])
        self.site = Site(identity=digest(str(path.resolve())), command=command)
        self._watcher = Watcher(Snapshot.of(path))
        self._panels: LRUCache[Hashable, str] = LRUCache(KEPT_PANELS)
        # With a condition, visitors who ask for one panel at once share the work.
        remembered = cached(self._panels, _panel_key, condition=threading.Condition())
        self._render_panel = remembered(rendering.render_panel)
        self._costly = asyncio.Lock()

    def application(self) -> Starlette:
        pages = [*rendering.PAGES, REPLAY]
        return Starlette(
            routes=[
                Route("/", self.page),
                *(Route(f"/{name}", self.page) for name in pages if name != HOME),
                *(Route(f"/panel/{name}", self.panel) for name in rendering.PANELS),
                Route("/state", self.state),
                Mount("/static", StaticFiles(packages=[("orchestrator.web", "static")])),
            ],
            middleware=[Middleware(TrustedHostMiddleware, HOSTS, www_redirect=False)],
            exception_handlers=dict.fromkeys([404, ArenaError, OSError, Exception], self.failure),
        )

    def page(self, request: Request) -> Response:
        name, visit = request.url.path[1:] or HOME, self._visit(request)
        if "" in request.query_params.values():  # a form's address is long, and this one is short
            return RedirectResponse(str(visit.site.address(name, visit.query)), 303)
        return HTMLResponse(rendering.render_page(name, visit))

    async def panel(self, request: Request) -> Response:
        panel = rendering.PANELS[name := request.url.path.rpartition("/")[2]]
        visit = await run_in_threadpool(self._visit, request)
        key = await run_in_threadpool(_panel_key, name, visit)
        must_queue = panel.is_costly and key not in self._panels
        async with self._costly if must_queue else nullcontext():
            if await request.is_disconnected():  # the visitor has moved on meanwhile
                return Response()
            return HTMLResponse(await run_in_threadpool(self._render_panel, name, visit))

    def state(self, request: Request) -> Response:
        snapshot = self._watcher.current()
        return JSONResponse(
            {
                "edition": snapshot.edition,
                "summary": snapshot.summary,
                "problem": self._watcher.problem,
            }
        )

    def failure(self, request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            error = NotFound("There is no page at this address.")
        status, title = FAILURES.get(type(error), (500, "This page could not be made"))
        message = message_of(error)
        root = "../" * request.url.path.count("/", 1) or "./"
        site = Site(root, self.site.identity, self.site.command)
        visit = Visit(site, self._watcher.current(), Query())
        if request.url.path.startswith("/panel/"):
            return HTMLResponse(rendering.render_panel_failure(visit, message), status)
        return HTMLResponse(rendering.render_failure(visit, title, message), status)

    def _visit(self, request: Request) -> Visit:
        return Visit(self.site, self._watcher.current(), Query.parse(request.query_params))


@contextmanager
def serving(path: Path, port: int) -> Iterator[str]:
    """Serve the run from another thread, and give its address. Port 0 is any free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise ArenaError(f"Cannot use port {port}: {cause}. Choose another with --port.") from None
    with listener:
        pages = LivePages(path, port := listener.getsockname()[1])
        config = uvicorn.Config(
            pages.application(),
            headers=[*HEADERS, ("Arena-Run", pages.site.identity)],
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{LOOPBACK}:{port}/"
        finally:
            server.should_exit = True
            thread.join()
