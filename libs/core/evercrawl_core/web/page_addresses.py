"""What a URL tells of its page: which page it is, for which language or region, and whether it is only a form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from evercrawl_core.web.urls import digest, host_of, looks_like_a_nonce, name_of, split_url

_CODES = (
    "ae ar at au be bg bn br by ca ch cl cn co cs cy cz da de dk ee eg el en es et eu fa fi fr ga gb gr he hi hk hr hu "
    "id ie il in is it ja jp ko kr kz lt lu lv ma ms mt mx my nb ng nl nn no nz pe ph pk pl pt ro rs ru sa se sg si sk "
    "sl sq sr sv th tr tw ua uk us vi vn za zh "
    "usa can aus eng deu ger fra esp ita rus int intl global world europe canada australia germany france india "
    "english deutsch francais espanol italiano"
).replace(" ", "|")
_LOCALE = re.compile(rf"({_CODES})([-_]([a-z]{{2}}|hans|hant|int|419))?")
_SETS_THE_LOCALE = re.compile(r"lang(uage)?(_?(id|code))?|id_lang|lng|hl|locale|___store|country|region|cur(rency)?")
# These tell how a visitor came to a page, or which part of it to show.
_CONTEXT = re.compile(
    r"c?path|cat(egory|egories)?(_?id)?|id_category|collection|manufacturers?_id|brand|ref(errer)?|from|src|source"
    r"|campaign|sort(_?by)?|order(by)?|limit|page|search|q|query|tag|tab|view|pos(ition)?|list|back|return|qty|quantity"
)
_PREFIX, _SUFFIX = (
    r"((add|write|new|leave|create|products?|customer|all)[-_](an?[-_])?)?",
    r"([-_](write|add|new|form|info))?",
)
_REVIEW = re.compile(
    rf"{_PREFIX}reviews?{_SUFFIX}|ask[-_](a[-_])?question|(tell|send|e?mail)[-_]?(to[-_]?)?(a[-_]?)?friend"
    r"|quick[-_]?(view|shop|look)|bewert(en|ung|ungen)|rezension(en)?|opiniones|resenas?|valorar|avaliar"
    r"|avaliac(ao|oes)|recension[ei]|beoordel\w+|opinie|recenze|otzyvy?|yorum(lar|[-_]yaz)?|hodnoceni"
)
# A shop may sell these too, so they count only at the end of a path, or in a query.
_OTHER_FORM = re.compile(
    rf"{_PREFIX}(ratings?|comments?|questions?|feedback|[ei]nquiry){_SUFFIX}|ask|notify\w*|print|avis"
)
_INDEX = re.compile(r"(index|default|home)\.(html?|php|aspx?|jsp)")
_NAMES_A_VARIANT = re.compile(r"varia(nt|tion)|dwvar|attribute|option|sku|size|colou?r")
_NAMES_AN_ACTION = re.compile(r"route|action|act|do|task|controller|main_page|mode|view|layout|tab")


@dataclass(frozen=True, slots=True)
class Address:
    """Without its scheme, `www.`, a closing slash, or parameters that only track."""

    host: str
    segments: tuple[str, ...]
    parameters: tuple[str, ...]
    locale: str  # such as `de` or `us/en`. Its segments and parameters are not among those above
    key: str  # equal for spellings of one page
    is_form: bool

    @property
    def path(self) -> tuple[object, ...]:
        """All but its host."""
        return self.locale, self.segments, self.parameters

    @property
    def neutral_key(self) -> str:
        """Equal for a page in each of its locales."""
        return digest(self.host, "/".join(self.segments), *self.parameters)

    @property
    def folder(self) -> tuple[str, ...]:
        """Its segments, without a closing `index.html`."""
        is_an_index = self.segments and _INDEX.fullmatch(self.segments[-1].lower())
        return self.segments[:-1] if is_an_index else self.segments

    @property
    def variant_parameters(self) -> frozenset[str]:
        return frozenset(one for one in self.parameters if _NAMES_A_VARIANT.search(name_of(one).lower()))

    @property
    def telling_parameters(self) -> frozenset[str]:
        """Those that may choose a product or a variant."""
        return frozenset(
            one
            for one in self.parameters
            if not _CONTEXT.fullmatch(name_of(one).lower()) and not looks_like_a_nonce(one)
        )


def address_of(url: str, ignored: Sequence[str] = ()) -> Address:
    return _address_of(url, tuple(ignored))


def page_key(url: str, ignored: Sequence[str] = ()) -> str:
    return address_of(url, ignored).key


@lru_cache(maxsize=4000)
def _address_of(url: str, ignored: tuple[str, ...]) -> Address:
    before_the_query, parameters = split_url(url, ignored)
    host, segments = host_of(url), [segment for segment in before_the_query.split("/")[3:] if segment]
    key, locale = digest(host, "/".join(segments), *parameters), list[str]()
    while len(locale) < 2 and segments and _LOCALE.fullmatch(segments[0].lower()):
        locale.append(segments.pop(0))
    locale += (one.partition("=")[2] for one in parameters if _SETS_THE_LOCALE.fullmatch(name_of(one).lower()))
    parameters = [one for one in parameters if not _SETS_THE_LOCALE.fullmatch(name_of(one).lower())]
    name = "/".join(locale).lower().replace("_", "-")
    return Address(host, tuple(segments), tuple(parameters), name, key, _is_form(segments, parameters))


def _is_form(segments: list[str], parameters: list[str]) -> bool:
    """A form names its product too, so one word alone is none."""
    in_path = [segment.lower().partition(".")[0] for segment in segments if len(segments) > 1 or parameters]
    at_the_end = in_path[-1:]
    for name, _, value in (one.lower().partition("=") for one in parameters):
        at_the_end += re.split(r"/|%2f|\.", value) if _NAMES_AN_ACTION.fullmatch(name) else [name]
    return any(map(_REVIEW.fullmatch, (*in_path, *at_the_end))) or any(map(_OTHER_FORM.fullmatch, at_the_end))
