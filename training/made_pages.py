"""Made-up pages, whose answers are known because they are built from them. The shares are guesses at real shops'."""

import json
import random
from decimal import Decimal
from typing import Any

from evercrawl_extraction.languages.terms import Term
from training import made_prices
from training.examples import GONE, Example
from training.made_prices import Line, Theme

ORIGIN = "https://shop.example"


def made_page(seed: int) -> Example:
    theme = Theme(random.Random(seed))
    return _other_page(theme) if theme.chance(0.22) else _Product(theme).example()


class _Product:
    def __init__(self, theme: Theme) -> None:
        self.theme, self.dice = theme, theme.dice
        self.name, self.path = (
            theme.words(1, 4).capitalize(),
            theme.dice.choice(["/p/", "/products/", "/", "/shop/"] * 3 + ["/c/tools/"]) + "item",
        )
        self.price: Decimal | None = theme.price()
        self.offer: dict[str, Any] = {}
        self.item: dict[str, Any] = {"@type": "Product", "name": self.name}
        self.has_markup = theme.chance(0.4)
        self.accepted: dict[str, frozenset[Any]] = {}
        self.below = ""

    def example(self) -> Example:
        theme = self.theme
        blocks, (stock, button), code = self._amounts(), self._stock(), self._code()
        blocks.insert(self.dice.choice([0, len(blocks)]), code)
        blocks.insert(self.dice.choice([0, len(blocks), len(blocks)]), stock)
        for _ in range(self.dice.choice([0, 0, 0, 1, 2, 6])):
            blocks.insert(self.dice.choice([0, len(blocks)]), f"<p>{self._remark()}</p>")
        if theme.chance(0.15):
            self.below += f"<p>{theme.words(8, 25)} {theme.money(theme.price())} {theme.words(2, 12)}.</p>"
        if theme.chance(0.1):
            self.below += f"<div><p>{theme.words(2, 3)}</p>{Line(theme.price()).html(theme)}</div>" * bool(button)
        if theme.chance(0.3):
            self.below += f"<h2>{theme.say(Term.RELATED)}</h2>{_cards(theme, self.dice.randint(1, 6))}"
        if theme.chance(0.12):  # a table of delivery rates, or of other sellers' prices
            rates = (
                f"<tr><td>{theme.words(1, 3)}<td><b{theme.named(is_a_price=theme.chance(0.3))}>"
                f"{theme.money(theme.price())}</b>"
                for _ in range(self.dice.randint(2, 4))
            )
            self.below = f"<h3>{theme.words(1, 2)}</h3><table>{''.join(rates)}</table>" * bool(button) + self.below
        if theme.chance(0.1):
            blocks.insert(0, "".join(f"<p>{self._remark()}</p>" for _ in range(self.dice.randint(8, 40))))
        nesting = self.dice.choice([0, 0, 0, 1, 2, 5])
        heading = self.dice.choices(("h1", "h2"), (15, 1))[0]
        title, box = (
            f"{'<div>' * nesting}<{heading}>{self.name}</{heading}>{'</div>' * nesting}",
            "".join(blocks) + button,
        )
        box = f"<div>{box}</div>" if nesting else box
        body = f"<div>{box + title if theme.chance(0.04) else title + box}</div>{self.below}"
        head = _markup(self.item | {"offers": self.item.get("offers", self.offer)}) if self.has_markup else ""
        if self.has_markup and theme.chance(0.12) and self.offer.get("price") == str(self.price):
            body, self.accepted = self.dice.choice(["", f"<h1>{self.name}</h1>"]), {}
        if self.has_markup and not self.price and theme.chance(0.3):
            head = _markup(self.item | {"offers": {"availability": self.offer.get("availability")}})
            body, self.accepted = self.dice.choice(["", f"<h1>{self.name}</h1>"]), {}
        if not self.has_markup and self.price and theme.chance(0.1):
            head += f'<script>dataLayer.push({{"price": {self.price}}})</script>'
        self.accepted["price"] = frozenset({self.price})
        is_known = self.has_markup or self.price or (theme.unknown == 0 and (button or stock or code))
        if is_known:
            self.accepted["kind"] = frozenset({True})
        return Example(_shell(theme, self.name, body, head), ORIGIN + self.path, self.accepted)

    def _amounts(self) -> list[str]:
        theme, dice, price = self.theme, self.dice, self.price or Decimal(1)
        own = made_prices.own_line(theme, price)
        shape = dice.choices(
            ("usual", "alone", "twins", "options", "range", "unshown", "none"), (70, 4, 5, 5, 3, 7, 8)
        )[0]
        kinds = {
            *dice.choices(*zip(*made_prices.COMPANIONS.items(), strict=True), k=dice.choice([0, 1, 1, 1, 2, 2, 3]))
        }
        others = [
            line for kind in made_prices.COMPANIONS if kind in kinds for line in kind(theme, own) if line.value != price
        ]
        wrong = [line.value for line in others if line.is_a_price and line.value > price / 2 and "/" not in line.after]
        declared = dice.choices(
            (price, dice.choice(wrong or [price]), theme.times(price, 0.75, 1.5), price * 100), (74, 14, 11, 1)
        )[0]
        lines = [*(one for one in others if theme.chance(one.leads)), own]
        lines += [one for one in others if one not in lines]
        if shape == "alone":  # themes call the only price regular, and some shops give none with tax
            term = dice.choice([Term.REGULAR, Term.WITHOUT_TAX, Term.FROM, Term.EACH, Term.LOWEST])
            label = "lowest price" if term == Term.LOWEST else theme.say(term)
            line = Line(price, after=label) if term == Term.EACH else Line(price, label, telling=term)
            lines, declared = [line], price
        elif shape == "twins":  # nothing tells them apart
            theme.tag, theme.classes, declared = "p", dice.choice(["none", "price"]), price
            lines = dice.sample([Line(price), Line(theme.times(price, *dice.choice([(0.5, 0.95), (1.05, 2)])))], 2)
        elif shape == "unshown":
            self.has_markup, declared = True, price
            lines = [
                line
                for kind in (made_prices.other, made_prices.instalments)
                if theme.chance(0.5)
                for line in kind(theme, own)
            ]
        elif shape == "none":
            return self._no_price(own)
        self.offer["price"] = str(declared)
        if shape == "options":
            return self._options(price)
        if shape == "range":
            high = theme.times(price, 1.2, 3)
            self.offer = dice.choice([{"lowPrice": str(price), "highPrice": str(high)}, {"price": str(price)}])
            if theme.chance(0.3):
                self.price = (self.has_markup and "lowPrice" in self.offer and theme.times(price, 1.1)) or price
                return [Line(self.price).html(theme)]
            return [f"<p{theme.named()}>{theme.money(price)} – {theme.money(high)}</p>"]
        blocks = [line.html(theme) for line in lines]
        if shape == "usual" and theme.chance(0.08):  # a line that only seems to be the price's label
            label = theme.say(dice.choice([Term.SHIPPING, Term.COUPON, Term.MEMBER, Term.SAVING, Term.FEE, Term.BULK]))
            blocks[lines.index(own)] = f"<p>{theme.words(0, 2)} {label}</p><p>{Line(price).html(theme)}</p>"
        if theme.chance(0.4 if shape == "unshown" else 0.05):
            blocks.insert(0, f'<div style="display:none">{Line(theme.price()).html(theme)}</div>')
        if theme.chance(0.06):
            blocks.append(
                f"<label><input type=checkbox> {theme.words(1, 3)} "
                f"{Line(theme.times(price, 0.05, 0.4)).html(theme)}</label>"
            )
        return (
            [f"<div{theme.named(is_a_price=theme.chance(0.3))}>{''.join(blocks)}</div>"]
            if theme.chance(0.5)
            else blocks
        )

    def _no_price(self, own: Line) -> list[str]:
        theme, self.price = self.theme, None
        theme.unknown = 0  # or else no reader could tell
        if theme.chance(0.4):  # other products, in a form that is not known for cards
            others = "".join(
                f"<div><p>{theme.words(2, 5)}</p>{Line(theme.price()).html(theme)}</div>" for _ in range(2)
            )
            filler = "".join(f"<p>{self._remark()}</p>" for _ in range(self.dice.randint(10, 40)))
            self.below += f'{filler}{_cards(theme, self.dice.randint(0, 2))}<div class="carousel">{others}</div>'
        shape = self.dice.choice(["request", "request", "struck", "empty", *made_prices.NEVER_PAID])
        if shape in ("request", "empty"):
            self.offer["price"] = self.dice.choice(["0", "0", "99999999"])
            extra = made_prices.other(theme, own)[0].html(theme) * theme.chance(0.3)
            extra += Line(own.value, theme.say(Term.REGULAR)).html(theme) * (shape == "request" and theme.chance(0.3))
            return [f"<p>{theme.say(Term.ON_REQUEST)}</p>" * (shape == "request"), extra]
        line = Line(own.value, tag="s") if shape == "struck" else shape(theme, own)[0]
        if line.after and shape is made_prices.unit and "/" not in line.after:
            self.price = line.value
        self.offer["price"] = str(line.value) if shape in ("struck", made_prices.conditional) else "0"
        return [
            Line(theme.times(own.value, 1.3), theme.say(Term.WAS)).html(theme) * theme.chance(0.2),
            line.html(theme),
        ]

    def _options(self, price: Decimal) -> list[str]:
        theme, count = self.theme, self.dice.randint(2, 4)
        prices, selected = (
            [theme.times(price, 1 + 0.7 * n) for n in range(count)],
            self.dice.choice([None, *range(count)]),
        )
        self.price = prices[selected or 0]
        self.item["offers"] = [{"price": str(one), "sku": f"V{n}"} for n, one in enumerate(prices)]
        if selected and theme.chance(0.4):  # the markup knows only the first
            self.item["offers"] = {"price": str(price)}
        radio = "" if selected is None else "<input type=radio name=size {}>"
        rows = (
            f"<label>{radio.format('checked' * (n == selected))} {250 * (n + 1)} g "
            f"<span{theme.named()}>{theme.money(one)}</span></label><br>"
            for n, one in enumerate(prices)
        )
        return [Line(self.price).html(theme) * theme.chance(0.5), f"<div>{''.join(rows)}</div>"]

    def _stock(self) -> tuple[str, str]:
        """Its statement, and its button."""
        theme, dice = self.theme, self.dice
        named = ' class="add-to-cart"' if theme.classes == "telling" else ""
        button = f"<button{named}>{theme.say(dice.choice([Term.ADD_TO_CART, Term.BUY]))}</button>"
        stock = dice.choices(("in_stock", "out_of_stock", "discontinued", "preorder", "backorder"), (66, 24, 2, 4, 4))[
            0
        ]
        words, accepted = theme.say(Term(stock)), {stock}
        label = f"{theme.say(Term.STOCK)}: " * theme.chance(0.25)
        styled = theme.named("stock " + "out-of-stock" * (stock in GONE), is_a_price=False)
        statement = f"<p{styled}>{label}{theme.words(0, 3) * theme.chance(0.3)} {words}</p>"
        declared = dice.choices((stock, "in_stock", None), (6, 1.5, 3))[0]
        if stock in GONE:
            ways = ("statement", "button", "disabled", "notice", "both", "labelled", "markup")
            way = dice.choices(ways, (8, 3, 2, 1, 2, 2 * bool(label), 3 * (self.has_markup and declared == stock)))[0]
            notice = f"<button>{theme.say(Term.NOTIFY)}</button>"
            buttons = {
                "button": f"<button{named} disabled>{words}</button>",
                "disabled": button.replace("<button", "<button disabled"),
            }
            button = (buttons | {"notice": notice, "both": notice, "labelled": button, "markup": button}).get(way, "")
            statement *= way not in ("button", "notice", "markup")
            if way != "markup" and theme.chance(0.25):  # "also available in blue"
                statement += f"<p>{theme.words(2, 5)} {theme.say(Term.IN_STOCK)} {theme.words(0, 5)}</p>"
            if way == "statement" and declared != stock and theme.chance(0.15):  # "usually in stock", in unknown words
                statement, accepted, declared = (
                    f"<p>{theme.words(1, 3)} {theme.say(Term.IN_STOCK)} {theme.words(0, 2)}</p>",
                    {None},
                    None,
                )
            if way == "notice":
                accepted, declared = GONE, declared if declared in GONE else None
        elif stock == "in_stock":
            gone = theme.say(Term.OUT_OF_STOCK)
            decoys = (
                f'<span class="badge">{gone}</span>',
                f"<ul><li>S<li><b>M</b> <i>{gone}</i></ul>",
                f"<label>XL {gone}</label>",
                f"<p>{theme.say(Term.ASIDE)} {theme.words(1, 5)} {gone}</p>",
                f"<p>{theme.say(Term.NOTIFY)}</p>",
            )
            decoy = dice.randrange(len(decoys)) if theme.chance(0.25) else None
            statement = statement * theme.chance(0.4) + ("" if decoy is None else decoys[decoy])
            if decoy not in (0, 4) and theme.chance(0.2):  # it waits for a size, or is of no known kind
                button = button.replace("<button", "<button disabled") * theme.chance(0.3)
                accepted = {stock, None}
        elif stock == "preorder" and theme.chance(0.4):
            statement, button = "", f"<button>{words}</button>"
        if declared:
            self.offer["availability"] = declared
        if theme.unknown == 0 or stock == "in_stock" or (stock in GONE and theme.classes == "telling"):
            self.accepted["stock"] = frozenset(accepted)
        return statement, button

    def _code(self) -> str:
        theme, dice = self.theme, self.dice
        code, row = (
            dice.choice(
                [
                    str(dice.randrange(10**4, 10 ** dice.randint(5, 9))),
                    f"AB-{dice.randrange(9999)}",
                    f"K{dice.randrange(10**5)}X",
                    f"A{dice.randrange(999)}",
                ]
            )
            for _ in range(2)
        )
        row = str(dice.randrange(10, 10**6)) if theme.chance(0.8) else row
        is_shown, is_declared = theme.chance(0.4), self.has_markup and theme.chance(0.75)
        is_in_url = theme.chance(0.25) and "-" not in code and len(code) > 4
        if is_declared:
            self.item["sku"] = (
                row if is_shown and theme.chance(0.25) else code + f" {theme.words(1, 2)}" * theme.chance(0.04)
            )
        if is_in_url or theme.chance(0.15 * (is_shown or is_declared)):
            number = code if is_in_url else dice.randrange(10**4, 10**7)
            self.path = dice.choice(
                [
                    f"/p/{number}",
                    f"/item-{number}.html",
                    f"/{number}/item",
                    f"/show?product_id={number}",
                    f"/item/{number}_name",
                    f"/P-{number}-name",
                    f"/shop/{dice.randrange(10**4, 10**6)}?pid={number}",
                ]
            )
        elif theme.chance(0.15):
            token = dice.choice(["500ml", "128gb", "2000w", "120x60", "rtx4070", "1000g", "20240517"])
            self.path = f"/p/item-{token}-{theme.words(1, 1)}"
        facts = [f"{theme.say(Term.SKU)}: {code}"] * is_shown
        facts += [f"{theme.say(Term.GTIN)}: 4006381333931"] * theme.chance(0.1)
        facts += [f"{theme.say(Term.MPN)}: ZX{dice.randrange(999)}"] * theme.chance(0.1)
        facts += [
            f"{theme.words(1, 2)}: {dice.choice(['500g', '2021', '120x60', '230V', '12.05.2026', 'IP67'])}"
        ] * theme.chance(0.15)
        if "offers" not in self.item:
            self.accepted["sku"] = frozenset({code if is_shown or is_declared or is_in_url else None})
        return "".join(f"<p>{fact}</p>" for fact in dice.sample(facts, len(facts)))

    def _remark(self) -> str:
        theme = self.theme
        return self.dice.choice(
            [theme.words(1, 8), f"{self.dice.randint(2, 99)} {theme.words(1, 1)}", theme.say(Term.BRAND) + ": Kiln"]
        )


def _other_page(theme: Theme) -> Example:
    dice, name, head = theme.dice, theme.words(1, 3).capitalize(), ""
    path = dice.choice(["/c/", "/collections/", "/", "/shop/", "/p/"]) + "things"
    path = (
        path.replace(
            "things", dice.choice(["{}-things", "things-{}", "{}/things"]).format(dice.randrange(10**4, 10**8))
        )
        if theme.chance(0.35)
        else path
    )
    kind = dice.choices(
        ("cards", "shelf", "article", "tool", "service", "home", "plain", "misdeclared", "missing"),
        (9, 5, 4, 2, 2, 1, 3, 1, 1),
    )[0]
    buy, amount = f"<button>{theme.say(Term.ADD_TO_CART)}</button>", Line(theme.price()).html(theme)
    if kind == "cards":
        low, high = sorted((theme.price(), theme.price()))
        parts = (
            f"<p>{theme.say(Term.SORTING)}</p>",
            f"<p>{theme.say(Term.IN_STOCK)} (3)</p>",
            f"<p>{theme.money(low)} - {theme.money(high)}</p>",
            f"<p>{theme.words(2, 9)} {theme.say(Term.FROM)} {theme.money(low)}</p>",
            f"<p>{theme.words(5, 40)}</p>",
        )
        body = "".join(part for part in parts if theme.chance(0.25)) + _cards(theme, dice.choice([1, 2, 3, 4, 8, 8]))
        head = _markup({"@type": "Product", "name": name, "offers": {"lowPrice": str(low), "highPrice": str(high)}}) * (
            theme.chance(0.15) and body.count("<img") > 2
        )
        if theme.chance(0.15):  # the deal of the week
            body = f'<div><h2>{theme.words(1, 4)}</h2>{amount}<a href="/p/deal">{theme.words(1, 2)}</a></div>{body}'
    elif kind == "shelf":
        row = dice.choice(
            [
                "<div><h3>{}</h3>{}{}</div>",
                "<li>{} {}{}</li>",
                "<div><img src=a><p>{}</p>{}{}</div>",
                "<div><div><b>{}</b><p>{}</p></div>{}</div>",
            ]
        )
        button, named = buy * theme.chance(0.5), theme.named()
        body = "".join(
            row.format(theme.words(1, 3), f"<span{named}>{theme.money(theme.price())}</span>", button)
            for _ in range(dice.choice([2, 3, 4, 8, 12]))
        ) + f"<p>{theme.say(Term.OUT_OF_STOCK)}</p>" * theme.chance(0.15)
        body += f"<p>{theme.say(Term.OUT_OF_STOCK)}</p>" * theme.chance(0.2)
        if theme.chance(0.4):  # so much like a product's page that only the control above tells
            theme.unknown = 0
            body = f"<p>{theme.say(Term.SORTING)}</p>" + dice.choice(
                [body, f"<div><p>{theme.words(2, 5)}</p>{amount}{buy}</div>"]
            )
    elif kind == "article":
        body = "".join(
            f"<p>{theme.words(4, 30)} {theme.money(theme.price()) * theme.chance(0.5)} {theme.words(2, 12)}.</p>"
            for _ in range(dice.randint(1, 6))
        )
        sign = dice.randrange(4)
        body = (
            Line(theme.price(), theme.words(1, 2), is_a_price=False).html(theme) * (sign < 3 and theme.chance(0.2))
            + body
        )
        head, path = (
            _markup({"@type": "Article"}) * (sign == 0) + '<meta property="og:type" content="article">' * (sign == 1),
            "/blog/post" if sign == 2 else path,
        )
        body += f'<h2>{theme.words(1, 3)}</h2>{amount}<a href="/p/1">{theme.say(Term.BUY)}</a>' * (
            sign < 3 and theme.chance(0.3)
        )
        head += _markup({"@type": "Product", "name": name, "offers": {"price": "9.50"}}) * (
            sign == 0 and theme.chance(0.3)
        )
    elif kind == "tool":
        theme.unknown, (term, path) = (
            0,
            dice.choice(
                [(Term.SEARCH, "/search?q=a"), (Term.CHECKOUT, "/cart"), (Term.CHECKOUT, path), (Term.SEARCH, path)]
            ),
        )
        name = theme.say(term) if "things" in path or theme.chance(0.7) else name
        body = f"<div><span>{theme.words(1, 3)}</span>{amount}{buy * theme.chance(0.5)}</div>"
    elif kind == "missing":
        theme.unknown = 0
        body = f"<p>{theme.words(0, 3)} {theme.say(Term.NOT_FOUND)}</p><p>{theme.words(1, 3)}</p>{amount}"
    elif kind == "misdeclared":  # the template has one product's markup on every page
        head, body = (
            _markup({"@type": "Product", "name": "Stoneware mug", "offers": {"price": "8.50"}}),
            f"<p>{theme.words(70, 120)}</p>",
        )
    elif kind == "service":
        theme.unknown, path = dice.choice(
            [(0, path), (0, path), (theme.unknown, "/shipping"), (theme.unknown, "/jobs/48812")]
        )
        name = f"{theme.say(dice.choice([Term.SERVICE, Term.SHIPPING]))} {theme.words(0, 1)}"
        body = "".join(Line(theme.price(), theme.words(1, 3)).html(theme) for _ in range(dice.randint(1, 3)))
    elif kind == "home":
        path, body = (
            "/",
            f"<p>{theme.words(2, 9)}</p><section><h2>{theme.words(1, 3)}</h2>"
            f"{amount}{buy * theme.chance(0.5)}</section>",
        )
    else:
        links = "".join(f'<a href="/p/{n}">{theme.words(1, 2)}</a>' for n in range(dice.randint(0, 5)))
        body, path = f"<p>{theme.words(0, 40)}</p>{links}", dice.choice([path, "/", "/p/123456", "/about"])
    tag = dice.choices(("h1", "h2"), (8, 1))[0]
    heading = f"<{tag}>{name}</{tag}>" * (kind != "plain" or theme.chance(0.6))
    return Example(_shell(theme, name, heading + body, head), ORIGIN + path, {"kind": frozenset({False})})


def _cards(theme: Theme, count: int) -> str:
    button, named = f"<button>{theme.say(Term.ADD_TO_CART)}</button>" * theme.chance(0.4), theme.named()
    card = '<div class="tile"><a href="/p/{0}"><img src="{0}.jpg"></a><a href="/p/{0}">{1}</a><b{2}>{3}</b>{4}</div>'
    return "<div>{}</div>".format(
        "".join(card.format(n, theme.words(1, 3), named, theme.money(theme.price()), button) for n in range(count))
    )


def _markup(item: dict[str, Any]) -> str:
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def _shell(theme: Theme, name: str, body: str, head: str) -> str:
    if theme.chance(0.4) or not body:
        return head + body
    tag = theme.dice.choice(["header", "div"])
    banner = f"<{tag}><p>{theme.words(1, 3)} {theme.say(Term.THRESHOLD)} {theme.money(theme.price())}</p>"
    banner += f'<a href="/cart">{theme.words(0, 1)} {theme.money(theme.price())}</a>' * theme.chance(0.4)
    banner += (
        "".join(f'<a href="/c/{n}">{theme.words(1, 2)}</a>' for n in range(theme.dice.randint(0, 8))) + f"</{tag}>"
    )
    return f"<title>{name} | Kiln</title>{head}{banner}<main>{body}</main><footer>{theme.words(2, 9)}</footer>"
