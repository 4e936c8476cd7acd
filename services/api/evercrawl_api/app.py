"""The routes, the console's files, the probes, and what becomes of each kind of failure."""

import sqlite3
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from evercrawl_api.answers import RefusedError, refusal
from evercrawl_api.filters import refuse_unknown_parameters
from evercrawl_api.gateway import Gateway
from evercrawl_api.index.index import Index
from evercrawl_api.models import PROBLEMS
from evercrawl_api.routes import (
    catalog,
    changes,
    comparison,
    corrections,
    matches,
    notifications,
    offers,
    reextraction,
    rules,
    runs,
    seeds,
    session,
    shops,
    site_names,
    source,
)
from evercrawl_api.shop_list import ShopList
from evercrawl_core.errors import FatalError, UnavailableError
from evercrawl_core.runtime.health import PROBES
from evercrawl_core.runtime.logs import log, warn_rarely

CONSOLE = Path(__file__).parent / "console"


def create_app(gateway: Gateway, index: Index) -> FastAPI:
    app = FastAPI(
        title="evercrawl",
        version=version("evercrawl"),
        summary="Seeds in, and prices out.",
        docs_url=None,  # these two load their scripts from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    token = Depends(HTTPBearer(auto_error=False, description="EVERCRAWL_API_TOKEN"))  # for OpenAPI; the guard checks it
    shop_list = ShopList()
    checks = [token, Depends(refuse_unknown_parameters)]
    routers = [seeds.routes(gateway, shop_list)]
    routers += [module.routes(gateway) for module in (runs, corrections, changes, notifications, source, rules)]
    routers += [module.routes(gateway, shop_list) for module in (shops, reextraction, site_names)]
    routers.append(offers.routes(gateway, index, shop_list))
    routers += [module.routes(gateway, index) for module in (catalog, comparison, matches)]
    for router in (*routers, session.routes()):
        app.include_router(router, prefix="/api", responses=PROBLEMS, dependencies=checks)

    async def probe(request: Request) -> Response:
        status, body, content_type = gateway.health.probe(request.scope["path"])
        return Response(body, status, media_type=content_type)

    async def console(_request: Request) -> Response:
        return FileResponse(CONSOLE / "index.html")

    for path in PROBES:
        app.add_route(path, probe, include_in_schema=False)
    app.add_route("/", console, include_in_schema=False)
    app.mount("/console", StaticFiles(directory=CONSOLE))
    for kind in (
        RefusedError,
        RequestValidationError,
        HTTPException,
        FatalError,
        UnavailableError,
        sqlite3.Error,
        OSError,
        Exception,
    ):
        app.add_exception_handler(kind, _answer_to)
    return app


async def _answer_to(_request: Request, error: Exception) -> Response:
    if isinstance(error, RefusedError):
        return error.answer
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(422, first["loc"][1], first["msg"].removeprefix("Value error, "))
    if isinstance(error, HTTPException):
        answer = refusal(error.status_code, None, f"{error.detail}. /openapi.json lists the routes.")
        answer.headers.update(error.headers or {})
        return answer
    if isinstance(error, FatalError | UnavailableError | sqlite3.Error | OSError):
        warn_rarely("a request failed", cause=str(error))
        return refusal(503, None, str(error))
    log.error("a request failed", exc_info=error)
    return refusal(500, None, "The API has a bug. Its log has the details.")
