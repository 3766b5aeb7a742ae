"""The web server. It has a process of its own, so no client can take the clock loop's GIL."""

import asyncio
import itertools
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files

from aiohttp import WSCloseCode, WSMsgType, web
from aiohttp.typedefs import Handler

from trike.cockpit.address import Address
from trike.cockpit.messages import Message, State, changes

MAX_PAGES = 8
MAX_UNANSWERED = 4  # A slow page skips states; none queues up for it.
MAX_MESSAGE_BYTES = 1024
_MESSAGE_GAP_S = 0.005  # Bounds the work that a page can make for the control process.
_PING_S, _FAREWELL_S = 10.0, 1.0
_FILES = {
    "": ("index.html", "text/html"),
    "cockpit.css": ("cockpit.css", "text/css"),
    "cockpit.js": ("cockpit.js", "text/javascript"),
    "display.js": ("display.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Page:
    def __init__(self) -> None:
        self.socket = web.WebSocketResponse(
            heartbeat=_PING_S, max_msg_size=MAX_MESSAGE_BYTES, compress=False
        )
        self.unanswered = 0
        self.has_news = asyncio.Event()
        self._shown: State = {}

    async def show(self, state: State) -> None:
        news, self._shown = changes(self._shown, state), state
        if news:
            self.unanswered += 1
            with suppress(ConnectionError):
                await self.socket.send_json(news)


class Server:
    def __init__(self, address: Address, forward: Callable[[Message], None]) -> None:
        self._address = address
        self._forward = forward
        self._state: State = {}
        self._pages: set[_Page] = set()
        self._page_numbers = itertools.count(1)
        app = web.Application(middlewares=[self._admit])
        app.router.add_get("/{token}/socket", self._converse)
        app.router.add_get("/{token}/{name:.*}", self._send_file)
        app.router.add_get("/{token}", self._add_slash)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=_FAREWELL_S)

    async def start(self) -> int:
        """Returns the port."""
        await self._runner.setup()
        host, port = self._address.host, self._address.port
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)  # One, whatever the name.
        await web.SockSite(self._runner, listener).start()
        return int(listener.getsockname()[1])

    def update(self, news: State) -> None:
        self._state = {**self._state, **news}
        for page in self._pages:
            page.has_news.set()

    async def close(self) -> None:
        """The last state says how the run ended, so every page gets it."""

        async def part_from(page: _Page) -> None:
            await page.show(self._state)
            await page.socket.close()

        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(part_from, self._pages)), _FAREWELL_S)
        await self._runner.cleanup()

    @web.middleware
    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        own_origin = f"http://{request.host}"
        name = request.host if request.host.endswith("]") else request.host.rsplit(":", 1)[0]
        if name.strip("[]").lower() not in self._address.names:
            raise web.HTTPForbidden(text="The cockpit does not answer to this host name.")
        if request.headers.get("Origin", own_origin) != own_origin:
            raise web.HTTPForbidden(text="The cockpit does not answer other sites.")
        token = request.match_info.get("token", "")
        if not (token.isascii() and secrets.compare_digest(token, self._address.token)):
            raise web.HTTPForbidden(text="Open the whole address that trike printed for this run.")
        return await handler(request)

    async def _add_slash(self, request: web.Request) -> web.Response:
        raise web.HTTPFound(f"/{self._address.token}/")

    async def _send_file(self, request: web.Request) -> web.Response:
        if request.match_info["name"] not in _FILES:
            raise web.HTTPNotFound
        name, kind = _FILES[request.match_info["name"]]
        text = files("trike.cockpit").joinpath("static", name).read_text("utf-8")
        return web.Response(text=text, content_type=kind, headers=_HEADERS)

    async def _converse(self, request: web.Request) -> web.WebSocketResponse:
        if len(self._pages) >= MAX_PAGES:
            raise web.HTTPServiceUnavailable(text=f"{MAX_PAGES} pages are open already.")
        page, number = _Page(), next(self._page_numbers)
        await page.socket.prepare(request)
        self._pages.add(page)
        page.has_news.set()
        showing = asyncio.create_task(self._keep_showing(page, number))
        try:
            await self._listen(page, number)
        finally:
            self._forward(Message(action="leave", page=number))
            self._pages.remove(page)
            showing.cancel()
        await page.socket.close(code=WSCloseCode.POLICY_VIOLATION)
        return page.socket

    async def _keep_showing(self, page: _Page, number: int) -> None:
        while await page.has_news.wait():
            page.has_news.clear()
            if page.unanswered < MAX_UNANSWERED:
                await page.show({**self._state, "page": number})

    async def _listen(self, page: _Page, number: int) -> None:
        """Until the page leaves, or says what no page of ours would."""
        async for received in page.socket:
            if received.type != WSMsgType.TEXT:
                return
            try:
                message = Message.model_validate_json(received.data)
            except ValueError:
                return
            if message.action == "beat":
                page.unanswered = max(page.unanswered - 1, 0)
            self._forward(message.replace(page=number))
            await asyncio.sleep(_MESSAGE_GAP_S)
