from fastapi import APIRouter

from evercrawl_api.gateway import Gateway


def routes(gateway: Gateway) -> APIRouter:
    return APIRouter(tags=["notifications"])
