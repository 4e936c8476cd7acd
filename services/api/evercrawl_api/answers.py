"""JSON answers, and refusals that name their field."""

import json
from typing import Any

from starlette.responses import JSONResponse


class Answer(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()  # as ASCII, since a user's text may hold half a character


class RefusedError(Exception):
    def __init__(self, status: int, field: str | None, words: str) -> None:
        self.answer = refusal(status, field, words)


def refusal(status: int, field: str | None, words: str) -> Answer:
    return Answer({"field": field, "message": f"{field}: {words}" if field else words}, status)
