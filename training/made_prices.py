"""The amounts of a made-up buy box: its price among the others that shops print beside it."""

import random
from dataclasses import dataclass
from decimal import Decimal

from evercrawl_extraction.languages.files import LANGUAGES
from evercrawl_extraction.languages.terms import Term
from training.words import made_unknown, phrases

_FORMATS = (("${}", ",", "."), ("£{}", ",", "."), ("{} €", ".", ","), ("R$ {}", ".", ","), ("{} zł", " ", ","))
_WHOLE_FORMATS = (("{} Kč", " ", ""), ("{}円", ",", ""), ("{} Ft", " ", ""), ("${}", ",", ""), ("{} kr", " ", ""))
_FILLER = "lorva tenik masu dorelin pavo zirun kelbat noru fendal vosti rakem ulmo brenzik halvo".split()


class Theme:
    """One shop's habits. Its words may be in no known language, and its class names may say nothing."""

    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.language = dice.choice(["en"] * 10 + sorted(LANGUAGES.keys() - {"mul"}))
        self.unknown = dice.choices((0, 0.2, 1), (6, 1, 3))[0]
        self.classes = dice.choices(("none", "generated", "price", "telling"), (4, 2, 2, 3))[0]
        self.is_whole = dice.random() < 0.3
        self._format = dice.choice(_WHOLE_FORMATS if self.is_whole else _FORMATS)
        self.tag = dice.choice(["p", "p", "div", "div", "span", "li"])

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    def say(self, term: Term) -> str:
        phrase = self.dice.choice(phrases(self.language, term) or phrases("en", term) or phrases("mul", term))
        return made_unknown(phrase) if self.chance(self.unknown) else phrase

    def words(self, fewest: int, most: int) -> str:
        return " ".join(self.dice.choices(_FILLER, k=self.dice.randint(fewest, most)))

    def price(self) -> Decimal:
        whole = int(10 ** self.dice.uniform(1.7, 4.6) if self.is_whole else 10 ** self.dice.uniform(0.5, 3.3))
        return self.rounded(whole + (0 if self.is_whole else self.dice.choice([0, 0, 0.99, 0.9, 0.95, 0.5])))

    def rounded(self, value: float | Decimal) -> Decimal:
        return max(round(Decimal(value), 0 if self.is_whole else 2), Decimal(1))

    def times(self, price: Decimal, least: float, most: float | None = None) -> Decimal:
        return self.rounded(float(price) * self.dice.uniform(least, most or least))

    def money(self, value: Decimal) -> str:
        pattern, group, point = self._format
        return pattern.format(f"{value:,f}".translate({ord(","): group, ord("."): point}))

    def named(self, telling: str = "", *, is_a_price: bool = True) -> str:
        """A class attribute."""
        names = {"generated": f"c{self.dice.randrange(99)}", "price": "price" * is_a_price}
        name = names.get(self.classes, f"{'price ' * is_a_price}{telling}" if self.classes == "telling" else "")
        return f' class="{name}"' if name else ""


@dataclass
class Line:
    value: Decimal
    before: str = ""
    after: str = ""
    telling: str = ""  # the class name that a theme may give it
    tag: str = "span"
    leads: float = 0.25  # the chance that it comes before the price
    is_a_price: bool = True
    code: str = ""  # of another currency

    def html(self, theme: Theme) -> str:
        tag, text = theme.tag, f"{self.value} {self.code}" if self.code else theme.money(self.value)
        named = theme.named(self.telling, is_a_price=self.is_a_price or theme.chance(0.3))
        amount = f"<{self.tag}{named}>{text}</{self.tag}>" if named or self.tag != "span" or theme.chance(0.3) else text
        before = self.before + (
            ":" if self.before and theme.chance(0.5) and not self.before.endswith(("x", "+")) else ""
        )
        if (before or self.after) and theme.chance(0.12):
            return "<div>{}</div>".format(
                "".join(f"<div>{part}</div>" for part in (before, amount, self.after) if part)
            )
        return f"<{tag}>{before} {amount} {self.after}</{tag}> "


def own_line(theme: Theme, price: Decimal) -> Line:
    label = theme.dice.choices(("", theme.say(Term.PRICE), theme.say(Term.NOW), theme.words(1, 3)), (14, 3, 2, 1))[0]
    remarks = (
        "",
        theme.say(Term.WITH_TAX),
        theme.words(1, 3),
        theme.say(Term.EACH),
        f"{theme.say(Term.FREE)} {theme.say(Term.SHIPPING)}",
    )
    remark = theme.dice.choices(remarks, (30, 5, 2, 1, 1))[0]
    return Line(
        price,
        label,
        remark,
        theme.dice.choice(["", "", "", "", "current", "final", "small"]),
        theme.dice.choices(("span", "b", "h2"), (12, 2, 1))[0],
    )


def former(theme: Theme, own: Line) -> list[Line]:
    dice, off = theme.dice, theme.dice.choice([10, 15, 20, 25, 30, 40, 50, theme.dice.randint(5, 60)])
    value = (
        theme.times(own.value, 100 / (100 - off))
        if theme.chance(0.3)
        else theme.times(own.value, 1.05, 1.9) // 1 + own.value % 1 + 1
    )
    line = Line(value, telling="old", leads=0.6)
    match dice.choices(("struck", "labelled", "both", "styled", "badge", "now"), (8, 5, 2, 3, 2, 1))[0]:
        case "struck":
            line.tag = dice.choice(["s", "del"])
        case "labelled":
            line.before = theme.say(dice.choice([Term.WAS, Term.REGULAR]))
        case "both":
            line.tag, line.before = "s", theme.say(dice.choice([Term.WAS, Term.REGULAR]))
        case "styled":
            theme.tag, own.before, own.after = "span", "", ""
        case "badge":
            line.value, line.after = theme.times(own.value, 100 / (100 - off)), f"<i>-{off}%</i>"
        case "now":
            line.before, own.before = dice.choice(["", theme.say(Term.PRICE)]), theme.say(Term.NOW)
    saving = Line(line.value - own.value, theme.say(Term.SAVING), telling="saving", leads=0.1, is_a_price=False)
    return [line, *[saving] * theme.chance(0.3)]


def net(theme: Theme, own: Line) -> list[Line]:
    rate = theme.dice.choice([19, 20, 20, 21, 21, 22, 23, 24, 25, 27, 10, 8, 7, 15, 18, 5])
    line = Line(theme.times(own.value, 100 / (100 + rate)), telling="ex-vat", leads=0.45)
    side = theme.dice.choice(["after", "after", "before"])
    labelled = theme.dice.choices(("both", "net", "gross"), (6, 3, 1))[0]
    own.before = own.after = ""
    setattr(line, side, theme.say(Term.WITHOUT_TAX) * (labelled != "gross"))
    setattr(own, side, theme.say(Term.WITH_TAX) * (labelled != "net"))
    return [line, *[Line(own.value - line.value, theme.say(Term.TAX), is_a_price=False)] * theme.chance(0.1)]


def lowest(theme: Theme, own: Line) -> list[Line]:
    label = theme.say(Term.LOWEST) + f" {theme.words(0, 3)} 30 {theme.words(1, 2)}" * theme.chance(0.9)
    return [
        Line(
            theme.times(own.value, 0.7, 1.3),
            label,
            telling=theme.dice.choice(["omnibus", ""]),
            leads=0.35,
            is_a_price=False,
        )
    ]


def conditional(theme: Theme, own: Line) -> list[Line]:
    term = theme.dice.choice(
        [
            Term.COUPON,
            Term.COUPON,
            Term.MEMBER,
            Term.MEMBER,
            Term.PIX,
            Term.SUBSCRIPTION,
            Term.PAYMENT_METHOD,
            Term.BULK,
        ]
    )
    value = theme.times(own.value, theme.dice.choice([0.9, 0.95, 0.85, 0.8, theme.dice.uniform(0.7, 0.97)]))
    line = Line(value, telling=term if theme.chance(0.5) else "", leads=0.45)
    if term == Term.BULK or theme.chance(0.45):
        line.before = f"{theme.say(term)} {theme.say(Term.PRICE) * theme.chance(0.3)}".strip()
    else:
        code = "SAVE10" * (term == Term.COUPON and theme.chance(0.5))
        line.after = f"{theme.say(Term.WITH) * theme.chance(0.5)} {theme.say(term)} {code}"
    if theme.chance(0.15):
        own.before = theme.say(Term.ONE_TIME if term == Term.SUBSCRIPTION else Term.REGULAR)
    return [line]


def instalments(theme: Theme, own: Line) -> list[Line]:
    count = theme.dice.choice([3, 4, 6, 10, 12, 24, 36])
    line = Line(
        theme.times(own.value, theme.dice.choice([1, 1, 1.12]) / count), telling="installment", is_a_price=False
    )
    labels = (
        (f"{count}x", ""),
        (f"{count} {theme.say(Term.PARTS)} {theme.words(0, 1)}", ""),
        (theme.words(0, 2), theme.say(Term.MONTHLY)),
    )
    line.before, line.after = theme.dice.choice(labels)
    return [line]


def unit(theme: Theme, own: Line) -> list[Line]:
    if theme.chance(0.25):
        return [Line(theme.times(own.value, 1 / theme.dice.choice([4, 6, 12])), after=theme.say(Term.EACH), leads=0.4)]
    name = theme.dice.choice(["kg", "100 g", "l", "1 kg"])
    return [
        Line(
            theme.times(own.value, 0.2, 5),
            after=f"/ {made_unknown(name) if theme.unknown == 1 else name}",
            telling="unit-price",
        )
    ]


def other(theme: Theme, own: Line) -> list[Line]:
    term = theme.dice.choice(
        [Term.SHIPPING, Term.SHIPPING, Term.THRESHOLD, Term.THRESHOLD, Term.FEE, Term.SAVING_AFTER, None]
    )
    is_small = term in (Term.SHIPPING, Term.SAVING_AFTER) or theme.chance(0.5)
    line = Line(theme.times(own.value, 0.02, 0.35) if is_small else theme.price(), leads=0.25, is_a_price=False)
    if term == Term.SAVING_AFTER or (term == Term.SHIPPING and theme.chance(0.3)):
        line.before, line.after = "+" if term == Term.SHIPPING else theme.words(0, 2), theme.say(term)
    else:
        line.before = f"{theme.words(0, 3)} {theme.say(term)}".strip() if term else theme.words(2, 5)
    return [line]


def converted(theme: Theme, own: Line) -> list[Line]:
    """The same price in other currencies, each in a line of its own."""
    codes = theme.dice.sample(["CHF", "CAD", "AED", "AUD", "BGN"], theme.dice.choice([1, 1, 4]))
    return [Line(theme.times(own.value, 0.5, 4), theme.words(0, 1), leads=0.03, code=code) for code in codes]


COMPANIONS = {converted: 1, former: 8, net: 3, lowest: 2, conditional: 4, instalments: 3, unit: 2, other: 6}
NEVER_PAID = (lowest, conditional, instalments, unit)
