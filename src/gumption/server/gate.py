"""What every request passes before it reaches a route, and the headers that every answer gets."""

import asyncio

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gumption.server.access import Access
from gumption.server.limits import Limits
from gumption.server.replies import problem

_HEADERS = {
    # Trusted types make the browser itself refuse to turn a string into HTML.
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
}


class Gate:
    """Only `pages` and the static files, which hold no data, are served without the token."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits, pages: tuple[str, ...]) -> None:
        self._app, self._access, self._limits, self._pages = app, access, limits, pages
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        public = scope["path"] in self._pages or scope["path"].startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"cache-control": "no-cache" if public else "no-store"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        if refusal := self._access.refusal(Headers(scope=scope), public=public):
            return await problem(*refusal)(scope, receive, send_with_headers)
        self._open += 1
        try:
            unread = [await self._admit(Request(scope, receive))]

            async def replay() -> Message:
                return {"type": "http.request", "body": unread.pop()} if unread else await receive()

            await self._app(scope, replay, send_with_headers)
        except HTTPException as error:
            await problem(error.status_code, error.detail)(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass  # nobody is left to answer
        finally:
            self._open -= 1

    async def _admit(self, request: Request) -> bytes:
        """The body. It is counted as it comes, since a chunked one states no length."""
        limits, body = self._limits, bytearray()
        if self._open > limits.open_requests:
            raise HTTPException(429, f"{limits.open_requests} requests are open already. Try again soon.")
        too_large = f"A body may have {limits.body_bytes:,} bytes. Send less at a time."
        if int(request.headers.get("content-length", 0)) > limits.body_bytes:
            raise HTTPException(413, too_large)
        try:
            async with asyncio.timeout(limits.body_seconds):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limits.body_bytes:
                        raise HTTPException(413, too_large)
        except TimeoutError:
            raise HTTPException(408, f"The body did not arrive in {limits.body_seconds:g} seconds.") from None
        return bytes(body)
