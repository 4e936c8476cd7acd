"""Pages that share most of their bytes, as a real shop's do."""

import random
from functools import cache


@cache
def noise(seed, size=20_000):
    """Half of it is left when it is compressed alone."""
    return random.Random(seed).randbytes(size // 2).hex()


def themed(html, theme="spring"):
    return html.replace("</body>", f"<style>/* {noise(theme)} */</style></body>")


def dress(shop, theme="spring"):
    shop.routes |= {path: themed(html, theme) for path, html in shop.routes.items()}
    return shop
