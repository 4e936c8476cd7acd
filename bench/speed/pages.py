"""A made-up shop's pages, shaped like real ones: 500 kB, 2,500 elements, and 290 links of which most repeat."""

import json
import random
import secrets
import struct
import time
import zlib
from dataclasses import dataclass
from functools import cache, cached_property

PER_LISTING, MENU_LINKS, SECTIONS, CARDS = 48, 264, 150, 12
_random = random.Random(1)
_WORDS = [
    "".join(_random.choice("bcdfghlmnprstv") + _random.choice("aeiou") for _ in range(_random.randint(1, 4)))
    for _ in range(1500)
]
_WEIGHTS = [1 / rank for rank in range(1, len(_WORDS) + 1)]


@dataclass(frozen=True)
class Part:
    """Text that is deflated on its own, so that the parts that every page has cost the shops nothing."""

    text: str

    @cached_property
    def plain(self) -> bytes:
        return self.text.encode()

    @cached_property
    def deflated(self) -> bytes:
        deflater = zlib.compressobj(6, wbits=-15)
        return deflater.compress(self.plain) + deflater.flush(zlib.Z_FULL_FLUSH)


def gzipped(*parts: Part) -> bytes:
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part.plain, checksum)
    trailer = struct.pack("<II", checksum, sum(len(part.plain) for part in parts))
    return b"".join([b"\x1f\x8b\x08\0\0\0\0\0\0\x03", *(part.deflated for part in parts), b"\x03\0", trailer])


def sku_of(site: str, number: int) -> str:
    return f"{site}-{number}"


def price_of(number: int, day: int) -> str:
    """Each day, one product in twenty has another price, on its own page and on every card that shows it."""
    rise = day * (random.Random(number // 20).randrange(20) == number % 20) if day else 0
    return f"{5 + number * 37 % 400 + rise}.{number * 7 % 100:02}"


def path_of(number: int) -> str:
    return f"/product/{_name_of(number).lower().replace(' ', '-')}-{number}"


def product_page(site: str, number: int, count: int, day: int, *, is_light: bool) -> bytes:
    name, price, sku = _name_of(number), price_of(number, day), sku_of(site, number)
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    item = {"@context": "https://schema.org", "@type": "Product", "name": name, "sku": sku, "offers": offer}
    head = (
        f'<link rel="canonical" href="{path_of(number)}"><meta property="og:title" content="{name}">'
        f'<script type="application/ld+json">{json.dumps(item)}</script>'
    )
    rows = "".join(f"<tr><th>{_WORDS[50 + row].title()}</th><td>{number % (row + 7)} cm</td></tr>" for row in range(12))
    buy_box = (
        f'<div class="product-info"><h1 class="product-title">{name}</h1><div class="price-box">'
        f'<span class="price price--sale">{price} €</span><s class="price--old">{500 + number % 99}.00 €</s></div>'
        '<p class="stock">In stock</p><form action="/cart/add" method="post"><input name="quantity" value="1">'
        '<button type="submit">Add to cart</button></form><p>Free shipping on orders over 49.00 €</p></div>'
    )
    if is_light:
        return gzipped(Part(f"{_start(name)}{head}</head><body>{buy_box}</body></html>"))
    cards = _cards(((number + step * 13) % count for step in range(1, CARDS + 1)), day)
    return _in_the_theme(name, head, f"{buy_box}<table>{rows}</table><h2>You may also like</h2>{cards}")


def listing_page(numbers: range, further: list[str], day: int, *, is_light: bool) -> bytes:
    links = "".join(f'<a class="pager" href="{path}">More</a>' for path in further)
    if is_light:
        links += "".join(f'<a href="{path_of(number)}">{number}</a>' for number in numbers)
        return gzipped(Part(f"{_start('Catalogue')}</head><body><h1>Catalogue</h1>{links}</body></html>"))
    return _in_the_theme("Catalogue", "", f"<h1>Catalogue</h1>{_cards(numbers, day)}{links}")


def _in_the_theme(title: str, head: str, main: str) -> bytes:
    """With tokens that are new at each request, where shops put theirs."""
    top, bottom, state = _theme()
    token, nonce, now = secrets.token_urlsafe(32), secrets.token_hex(5), time.time()
    head += (
        f'<meta name="csrf-token" content="{token}"><link rel="stylesheet" href="/theme.css?v={now:.0f}">'
        f'<script nonce="{nonce}">window.monitor = {{queued: {now % 1:.4f}, id: "{secrets.token_hex(8)}"}};</script>'
        f'<script nonce="{nonce}">var shop = {{"currency":"EUR","nonce":"{nonce}","serverTime":{now:.0f}}};</script>'
    )
    main += (
        f'<form action="/newsletter" method="post" data-request-id="{secrets.token_hex(16)}">'
        f'<input type="hidden" name="_token" value="{token}"></form>'
    )
    opening = f'<script nonce="{nonce}">window.page = {{"requestId": "{secrets.token_hex(16)}"}}; '
    end = f"</body></html><!-- Generated in {now % 1:.3f} seconds, {time.ctime(now)} -->"
    return gzipped(Part(_start(title) + head), top, Part(main), bottom, Part(opening), state, Part(end))


def _start(title: str) -> str:
    return f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title} – The Shop</title>'


def _name_of(number: int) -> str:
    return " ".join(_WORDS[100 + number * step % 1399] for step in (1, 31, 577)).title()


def _cards(numbers, day: int) -> str:
    return "".join(
        f'<div class="card"><a href="{path_of(number)}"><img src="/media/{number}.jpg" alt=""></a><h3>'
        f'<a href="{path_of(number)}">{_name_of(number)}</a></h3>'
        f'<span class="price">{price_of(number, day)} €</span></div>'
        for number in numbers
    )


@cache
def _theme() -> tuple[Part, Part, Part]:
    chance = random.Random(2)

    def words(count: int, joint: str = " ") -> str:
        return joint.join(chance.choices(_WORDS, _WEIGHTS, k=count))

    classes = [f"{words(2, '__')} {words(3, '-')} {words(3, '-')}" for _ in range(60)]
    labels = [words(11) for _ in range(150)]

    def attributes() -> str:
        return f'class="{chance.choice(classes)}" data-position="{chance.getrandbits(8)}"'

    def script(size: int) -> str:
        state = {
            words(2, "_"): {"id": chance.getrandbits(16), "label": chance.choice(labels)} for _ in range(size // 90)
        }
        return f"<script>window.{words(1)} = {json.dumps(state)};</script>"

    def menu_item(number: int) -> str:
        kinds = (f"/section/{number % SECTIONS}#{words(1)}", f"/section/{number % SECTIONS}?utm_content={number}")
        link = f"https://social-{number}.example/the-shop" if number % 33 == 0 else kinds[number % 7 != 0]
        icon = f'<svg viewBox="0 0 9 9"><path d="M{number} 0h{chance.getrandbits(20)}z"/></svg>' * (number % 3 == 0)
        return f'\n  <li {attributes()}>\n    <a href="{link}" {attributes()}>{icon}<span>{words(2)}</span></a></li>'

    def review() -> str:
        stars = '<i class="icon icon-star"></i>' * 5
        return f"\n<div {attributes()}><div {attributes()}>{stars}</div><b>{words(2)}</b><p>{words(28)}.</p></div>"

    rules = "".join(f".{words(2, '__')}{{margin:{n % 40}px;color:#{chance.getrandbits(24):06x}}}" for n in range(1300))
    assets = "".join(f'<link rel="preload" href="/assets/{words(3, "-")}.js" as="script">' for _ in range(30))
    menu = [menu_item(number) for number in range(MENU_LINKS)]
    top = (
        f"{assets}<style>{rules}</style>{''.join(script(3000) for _ in range(30))}</head>"
        f'<body><header><a href="/">The Shop</a><a href="/cart">Cart</a><nav><ul>{"".join(menu[:200])}</ul></nav>'
        "</header><main>"
    )
    bottom = (
        f'<section class="reviews">{"".join(review() for _ in range(150))}</section></main>'
        f"<footer><ul>{''.join(menu[200:])}</ul>© The Shop</footer>"
    )
    return Part(top), Part(bottom), Part(script(150_000).removeprefix("<script>"))
