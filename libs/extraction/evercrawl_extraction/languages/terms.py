"""What the phrases in `words/` mean. Each key of a language's file is one of these, in lower case."""

from enum import StrEnum, auto


class Term(StrEnum):
    # Before an amount, unless the name says otherwise.
    PRICE = auto()
    NOW = auto()  # the current or the reduced price
    REGULAR = auto()  # a list price, which may also be today's
    WAS = auto()
    WAS_AFTER = auto()
    REDUCED_FROM = auto()  # a former price only where a lower one follows
    FROM = auto()  # the lowest of several prices
    FROM_AFTER = auto()
    TO = auto()  # between the ends of a range
    SAVING = auto()
    SAVING_AFTER = auto()
    THRESHOLD = auto()  # such as that of free shipping
    THRESHOLD_AFTER = auto()
    FEE = auto()  # a deposit, an extra, an estimate, or the cart's total
    FEE_AFTER = auto()
    BULK = auto()
    ONE_TIME = auto()  # as against a subscription
    # On either side of an amount.
    LOWEST = auto()  # of the last 30 days
    SHIPPING = auto()
    FREE = auto()  # shipping costs nothing, or the amount is not its cost
    TAX = auto()
    WITH_TAX = auto()
    WITHOUT_TAX = auto()
    PARTS = auto()  # instalments, where their number is given
    MONTHLY = auto()
    PIX = auto()
    PAYMENT_METHOD = auto()
    COUPON = auto()
    MEMBER = auto()
    SUBSCRIPTION = auto()
    TRADE_IN = auto()
    WITH = auto()  # leads from an amount to its condition
    PER = auto()
    EACH = auto()
    PIECE = auto()  # such as a bottle
    IGNORED = auto()  # holds a shorter phrase, and does not mean it
    # Quantities.
    MG = auto()
    G = auto()
    KG = auto()
    ML = auto()
    CL = auto()
    L = auto()
    OZ = auto()
    FL_OZ = auto()
    LB = auto()
    PIECES = auto()
    PACK_OF = auto()
    UNIT = auto()  # any other that a unit price is for
    QUANTITY = auto()  # the title of a table of bulk prices
    UP_TO = auto()
    SIZE = auto()
    # Buttons and stock.
    ADD_TO_CART = auto()  # begins a button's words
    BUY = auto()  # is all of a button's words
    IN_STOCK = auto()
    OUT_OF_STOCK = auto()
    PREORDER = auto()
    BACKORDER = auto()
    DISCONTINUED = auto()
    LATER = auto()  # beside "in stock", which is then not so yet
    NOTIFY = auto()
    STOCK = auto()  # the label of a statement
    ASIDE = auto()  # the statement is about a size or a store, or is only supposed
    ON_REQUEST = auto()
    # Labels of facts, and conditions.
    SKU = auto()
    GTIN = auto()
    MPN = auto()
    BRAND = auto()
    SELLER = auto()
    CONDITION = auto()
    CONTENT = auto()  # the net quantity
    REFURBISHED = auto()
    DAMAGED = auto()
    USED = auto()
    NEW = auto()
    # Parts and kinds of page.
    RELATED = auto()  # begins the title of other products
    EXTRAS = auto()  # is all of such a title
    TEASER = auto()  # a link to another product
    HELP = auto()  # in a link that leads to no product
    SORTING = auto()
    SEARCH = auto()
    CHECKOUT = auto()
    SERVICE = auto()  # the heading of a page of terms, rates or the like
    NOT_FOUND = auto()
    TROUBLE = auto()  # in the heading of a maintenance page, a queue or an age check
    ERROR = auto()  # is all of such a heading


MEASURES = (Term.MG, Term.G, Term.KG, Term.ML, Term.CL, Term.L, Term.OZ, Term.FL_OZ, Term.LB)
