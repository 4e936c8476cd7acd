from dataclasses import dataclass

from fastapi import APIRouter, Request

from evercrawl_api.answers import Answer


@dataclass
class Session:
    has_token: bool
    may_write: bool


def routes() -> APIRouter:
    router = APIRouter(tags=["access"])

    @router.get("/session", response_model=Session)
    async def get_session(request: Request) -> Answer:
        """Whether this API needs a token, and whether the caller may change anything."""
        return Answer({"has_token": request.state.has_token, "may_write": request.state.may_write})

    return router
