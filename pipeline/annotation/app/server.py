"""Start the app. The addresses hold people's tokens, so none is logged, traced or passed on as a Referer."""

import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import ip_address
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware

from pipeline.annotation.app import annotator, case_pages, common, decision_pages, pair_pages, progress
from pipeline.annotation.app.site import Site
from pipeline.annotation.imports import sync_votes
from pipeline.annotation.links import issue_links, replace_link
from pipeline.annotation.store.connection import StoreError, get_mark, hold_open, open_store, set_mark
from pipeline.annotation.store.questions import has_questions
from pipeline.project import Project
from pipeline.util.terminal import say
from schemas.annotation import COORDINATOR
from schemas.errors import UserError

HOST, PORT = "127.0.0.1", 8765
COORDINATORS_ROUTERS = (progress.router, case_pages.router, pair_pages.router, decision_pages.router)
MAX_REQUEST_BYTES = 2_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    # MathML sets the alignment of a table's cells by style attributes.
    "style-src-attr 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-store",
}


def make_app(project: Project) -> FastAPI:
    """The app with all its routes, and with a plain sentence for each refusal."""
    app = FastAPI(
        openapi_url=None,
        max_body_size=MAX_REQUEST_BYTES,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.site = Site(project)
    for router in (common.router, annotator.router, *COORDINATORS_ROUTERS):
        app.include_router(router, prefix="/{token}")
    app.add_middleware(GZipMiddleware, compresslevel=1, minimum_size=2000)

    @app.middleware("http")
    async def add_headers(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        response = await call_next(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.exception_handler(HTTPException)
    def refuse_address(request: Request, error: HTTPException) -> Response:
        if error.status_code in (404, 405):
            return PlainTextResponse("There is nothing here. Ask the coordinator for your link.", 404)
        return PlainTextResponse(error.detail, error.status_code)

    @app.exception_handler(RequestValidationError)
    def refuse_shape(request: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return PlainTextResponse(f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}.", 422)

    @app.exception_handler(UserError)
    def refuse(request: Request, error: UserError) -> Response:
        # A page sends its vote again after a 503. After a 409 it tells the person.
        if isinstance(error, StoreError):
            say(f"Error: {error}")
            return PlainTextResponse("The server cannot use its database just now.", 503)
        return PlainTextResponse(str(error), 409)

    return app


def serve(project: Project, host: str | None, port: int | None, url: str | None) -> None:
    """Print the links of those who have none, and serve until Ctrl-C."""
    with open_store(project) as store:
        has_work = has_questions(store)
    if not has_work and not project.ledger.exists():
        raise UserError(f"{project.folder} has not been built; run `imtihan build` on it first.")
    host, port = host or HOST, port or PORT
    # Links are shown only once, so whatever can fail comes before them.
    base = _find_base(host, port, url)
    sync_votes(project)
    app = make_app(project)
    with _listen(host, port) as listener, hold_open(project):
        with open_store(project, write=True) as store:
            set_mark(store, "address", base)
        if links := issue_links(project):
            say("Send each person their own link. Links are not stored and will not be shown again.")
            _print_links(links, base)
        say(f"Serving at {base}; Ctrl-C stops. `--new-link NAME` replaces a lost link, also the {COORDINATOR}'s.")
        if not project.settings.annotation.annotators:
            say("Nobody can vote yet: list annotators under [annotation] in project.toml, build, and start again.")
        if not url and not ip_address(listener.getsockname()[0]).is_loopback:
            say("This is plain HTTP. Beyond a network that you trust, put an HTTPS proxy in front and give --url.")
        Thread(target=app.state.site.board.prepare, args=(project,)).start()
        config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False, ws="none")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def print_new_link(project: Project, person: str, host: str | None, port: int | None, url: str | None) -> None:
    """Replace a person's link, and print the new one."""
    with open_store(project) as store:
        served = None if host or port or url else get_mark(store, "address")
    base = served or _find_base(host or HOST, port or PORT, url)
    _print_links({person: replace_link(project, person)}, base)
    say("The old link no longer works, even on a server that is running.")


def _print_links(links: dict[str, str], base: str) -> None:
    width = max(map(len, links))
    for person, token in links.items():
        print(f"{person:<{width}}  {base}/{token}/", flush=True)


def _find_base(host: str, port: int, url: str | None) -> str:
    if url and not url.startswith(("http://", "https://")):
        raise UserError(f'--url must begin with https:// or http://, unlike "{url}".')
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return url.rstrip("/") if url else f"http://{name}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise UserError(f"Cannot listen on {host}, port {port}: {cause}. Give another --host or --port.") from None
    # Connections inherit this. Without it, each small reply waits some 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
