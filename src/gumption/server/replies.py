"""Answers and refusals, as JSON. A refusal is always {"detail": "one message"}."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from gumption.errors import GumptionError

_ADVICE = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "5"}}


class Problem(BaseModel):
    detail: str


def reply(content: object, status: int = 200) -> Response:
    """Several times faster than FastAPI's encoder. ASCII escapes carry any text, even half a surrogate."""
    return Response(json.dumps(content), status, _ADVICE.get(status), "application/json")


def long_reply(parts: Iterable[list[Any]]) -> Response:
    """One list, written a part at a time, so that encoding it holds up no other request."""

    def pieces() -> Iterator[str]:
        yield "["
        for number, part in enumerate(filter(None, parts)):
            yield "," * bool(number) + json.dumps(part)[1:-1]
        yield "]"

    return StreamingResponse(pieces(), media_type="application/json")


def problem(status: int, detail: str) -> Response:
    return reply({"detail": detail}, status)


def explain_refusals(app: FastAPI) -> None:
    @app.exception_handler(GumptionError)
    async def refused(_: Request, error: GumptionError) -> Response:
        return problem(422, str(error))

    @app.exception_handler(HTTPException)
    async def stopped(_: Request, error: HTTPException) -> Response:
        if error.status_code == 400:  # FastAPI's, when `json.loads` fails on something other than syntax
            return problem(422, "The body is not JSON in UTF-8, or is nested too deeply.")
        return problem(error.status_code, error.detail)

    @app.exception_handler(OSError)
    async def unavailable(_: Request, error: OSError) -> Response:
        return problem(503, f"A model or a file could not be read: {error.strerror or error}")

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return problem(422, "; ".join(map(_described, error.errors()[:3])))


def _described(error: Mapping[str, Any]) -> str:
    if isinstance(error.get("input"), bytes):
        return "Send the body as JSON, with the header 'Content-Type: application/json'"
    if error["type"] == "json_invalid":
        return f"The body is not JSON: {error['ctx']['error']} at character {error['loc'][-1]}"
    place = ".".join(str(step)[:40] for step in error["loc"][1:] or error["loc"])
    reasons = {"string_pattern_mismatch": "Text should not be blank", "extra_forbidden": "Unknown key"}
    return f"{place}: {reasons.get(error['type'], error['msg'])}"
