"""What one request may ask, and how much may wait."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Work is counted in queries: one subject and one relation, with up to 5 objects."""

    body_bytes: int = 2 * 2**20
    body_seconds: float = 30  # for a body to arrive
    open_requests: int = 512
    subjects: int = 256  # and texts, in one request
    tuples: int = 4096
    relations: int = 100
    characters: int = 50_000  # in one subject or text
    edges: int = 5000
    request_queries: int = 4096
    waiting_requests: int = 64
    waiting_queries: int = 8192
    run_queries: int = 192  # in one run of a model, which a new request must wait out
    turn_queries: int = 64  # of one request, in one run


LIMITS = Limits()

Text = Annotated[str, Field(max_length=LIMITS.characters, pattern=r"\S")]
Name = Annotated[str, Field(max_length=200)]
Texts = Annotated[list[Text], Field(max_length=LIMITS.subjects)]
Probability = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=100)]
EdgeCount = Annotated[int, Field(ge=0, le=LIMITS.edges)]


class Body(BaseModel):
    """A misspelt key is refused, since ignoring it would give a wrong answer."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
