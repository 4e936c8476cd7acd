"""The words that shops put before and after an amount, in lower case. Each pattern starts or ends at the amount."""

import re

from evercrawl_extraction.languages import more_languages as more

_SHIPPING = (
    r"shipping|delivery|postage|p&p|frete|portes|entrega|env[ií]o|versand\w*|lieferung|livraison|frais de port"
    rf"|spedizione|consegna|verzending|运费|運費|邮费|快递|配送|{more.SHIPPING}"
)
WITH = (
    r"(?:with|using|after|on|for|via|by|no|na|com|pelo|para|con|por|en|mit|bei|für|als|avec|pour|par|[àa] vista"
    r"|pag(?:ando|o|amento))"
)
_TAX = rf"(?:{more.TAX}|vat|tax\w*|gst|iva|mwst|ust|mehrwertsteuer|tva|btw|impuestos|impostos)"
_UNIT = (
    r"kg|kilo\w*|quilo|gr?|gram+s?|gramas?|mg|l|lt|lit(?:er|re|ro)s?|[mcd]l|m[²³23]?|qm|cm|met(?:er|re|ro)s?|mètre|lfm"
    r"|lbs?|pound|(?:fl\.? ?)?oz|ounce|sq\.? ?(?:ft|m)|ft|foot|yard|gal(?:lon)?|wash|serving|sheets?|dose|wl"
    rf"|{more.UNIT}"
)
_PIECE = (
    r"each|ea|count|ct|item|piece|pcs?|unit|un|und|unid\w*|unité|pièce|peça|pieza|stück|stk|st|pezzo|pack|pair|set|can"
    rf"|{more.PIECE}|bottle|roll|lata|garrafa|botella|flasche|bouteille"
)
_PACKAGE = r"(?:ball|bag|bottle|box|jar|pack|tin|tub|roll|sack|skein)\b"
_PER = rf"(?:/|每|(?:{more.PER}|per|por|pro|je|par|le|la|el|al|o|a|au|the)\b)"
_MONTH = rf"(?:{more.MONTH}|mo|mth|month|m[eê]s|monat|mois|mese|月|期|week|wk|yr|year|ano|año|jahr|an)"
_PARTS = (
    r"(?:payments?|instal+ments?|parcelas|vezes|presta[çc][õo]es|cuotas|meses|pagos|plazos|mensualidades|msi"
    rf"|{more.PARTS}|\w*raten|monate|fois|mensualités|paiements|rate|months)"
)


def before(*words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(words)})[\s:：*(（~!]*$")


def after(*words: str) -> re.Pattern[str]:
    return re.compile(rf"[\s*()（,.-]*(?:{'|'.join(words)})")


SAVING_BEFORE = before(
    r"\b(?:save|saves|saved|savings?|discount|cashback|earn|economi[zs]e|economia|desconto|poup[ae]|poupança|ganhe"
    r"|ahorr[aeo]s?|descuento|sparen|sparst|spare|ersparnis|rabatt|[ée]conomisez|[ée]conomies?|remise|réduction"
    r"|risparmi[ao]?|sconto)(?: (?:of|de|di|von|sie|up to|até|hasta|an extra|\d+ ?%))*|[省减減返]|优惠|優惠|折抵",
    more.SAVING_BEFORE,
)
SAVING_AFTER = after(
    r"off\b(?![ -]?(?:white|road))|savings?\b(?!:)|cash ?back|gift card|(?:statement |store )?credit\b(?! card)|(?:de"
    r"|di|em|en) (?:desconto|descuento"
    r"|réduction|remise|sconto|cashback|ahorro|economia)|rabatt\b|sparen|gespart|günstiger|offerts|优惠券|折[价價]券",
    more.SAVING_AFTER,
)
SHIPPING_BEFORE = before(
    rf"(?:{_SHIPPING})(?: (?:costs?|fees?|charge|rate|from|for|only|is|de|por|ab|fixo|standard|est[áa]ndar|à|desde))*"
)
FREE_OR_INCLUDED = re.compile(
    rf"{more.FREE}|free|gr[áa]tis|gratuit|kostenlos|kostenfrei|frei\b|in[ck]l|zzgl|excl|plus|免|包"
)
SHIPPING_AFTER = after(
    rf"(?:(?:de|di|for|en|em|flat rate|standard) )?(?:gastos de |spese di )?(?!versand(?:fertig|bereit))(?:{_SHIPPING})"
    r"(?! (?:in|within|by|sous|en|em|am|bis|le|entre|até) \w)"
    r"(?![\w:： ]*(?:gr[áa]ti|free|frei|kostenlos|gratuit|offert|inclu|calcul|[:：]))"
)
THRESHOLD_BEFORE = before(
    r"\b(?:over|above|under|below|spend|orders? of|acima de|abaixo de|superior(?:es)? a|m[áa]s de|mais de|über|unter"
    r"|(?:bestell|einkaufs|waren)wert(?: von)?|supérieures? à|oltre|sopra(?: i)?|superiori a"
    r"|min\w*\.? (?:order|spend)(?: value)?"
    r"|(?:pedido|compra) m[íi]nim[oa]|faltam?|faltan|falta apenas|up to|até|hasta|bis zu"
    r"|jusqu['’]à)|[满滿]"
    rf"|(?:{_SHIPPING}|portofrei|gratuit\w*|offerte?s?).{{0,40}}\b(?:from|ab|dès|desde|[aà] partir d[eo]|da"
    rf"|{more.THRESHOLD_FROM})",
    more.THRESHOLD_BEFORE,
)
THRESHOLD_AFTER = after(
    r"or more|and (?:up|above|over)|\+ (?:orders|purchase)|d['’]achats?|em compras|de compra|以上|包邮|away\b"
    r"|(?:more|left) (?:for|to|and)\b|to go\b|para (?:\w+ ){0,2}(?:frete|env[ií]o|portes)"
    r"|pour (?:\w+ ){0,3}(?:livraison|frais)|bis zu[mr] ",
    more.THRESHOLD_AFTER,
)
OTHER_BEFORE = before(
    r"\b(?:approx\w*\.?|aprox\w*\.?|ca\.|circa|environ|env\.|ungefähr|etwa|deposit|pfand|dont|[ée]co-?\w+\.?|sub-?total"
    r"|cart|basket|warenkorb|panier|carrinho|carrito|gift ?wrap\w*|warranty|garanti[ea]\w*|(?:protection )?plan"
    r"|(?:import )?(?:fees|charges)|estimate|est\.|used(?: from)?|entrada(?: de)?|enganche|anzahlung|acompte"
    r"|down payment|salary|last sale|com juros\W+total|buyer.?s premium|(?:minimum|next) bid|(?:order|grand) total"
    r"|(?:sample|swatch|muster|amostra|muestra|échantillon)s?(?: (?:for|für|por|pour|price))?|tax|iva|worth|valued at"
    r"|im wert von|d['’]une valeur de|(?:highest|lowest) price(?: is)?|prix le plus bas|niedrigster preis|menor preço"
    r"|precio más bajo|prezzo più basso(?: recente)?)"
    r"|[≈约約]|\bnew \(\d+\) from|(?:last|past|últimos|letzten|ultimi) (?:30|trinta|treinta) (?:days"
    r"|dias|días|tage\w*|giorni)\b.{0,30}|\b30 (?:derniers jours|(?:days|dias|días|tage\w*) (?:before|prior|ante"
    r"|vor)).{0,40}|30-(?:day|tage).{0,20}",
    more.OTHER_BEFORE,
)
TAX_LINE = re.compile(rf"(?:\d+ ?% )?{_TAX}\.?(?: ?\(?@? ?\d+ ?%\)?)? ?:?")
OTHER_AFTER = after(r"pfand|deposit|(?:d['’]|de )?[ée]co-?(?:part|tax)|value\b|fee\b|(?:de )?(?:iva|tva|vat)\W*$")

REGULAR_BEFORE = before(
    r"\b(?:was|were|before|previously|originally|list|rrp|msrp|m\.?r\.?p\.?|srp|uvp|pvpr|retail|reg\.?|regular(?:ly)?"
    r"|normal(?:ly)?|compare(?:d)? (?:at|to)|comp\. value|(?:reduced|down) from"
    r"|antes|era|statt|anstatt|vorher|bisher|ursprünglich|avant|au lieu de|anziché|invece di"
    r"|(?:list|regular|original|old|retail|previous|typical|normal|full|standard) price(?: was)?"
    r"|pre(?:ço|cio) (?:normal|original|anterior|habitual|regular|antigo|recomendado|sugerido|de (?:lista|tabela))"
    r"|(?:listen|normal|original|streich)preis|(?:alter|regulärer|ehemaliger|ursprünglicher) preis|preisempf\w*\.?"
    r"|ancien prix|prix (?:conseillé|barré|initial|normal|habituel|public|de référence|d['’]origine)"
    r"|prezzo (?:consigliato|precedente|di listino))|原[价價]|市[场場]?[价價]|定[价價]|建[议議][零售]*[价價]|划线价"
    r"|吊牌价|参考价|专柜价|(?:市[场場]|原始?|参考)[价價]格",
    more.REGULAR_BEFORE,
)
PAST_BEFORE = before(r"\b(?:was|previously|antes|era|statt|vorher|bisher|au lieu de|ancien prix|old price)")
REGULAR_AFTER = re.compile(
    r"\W*(?:(?:list|regular|original|old|retail) price|rrp|msrp|uvp|preço normal|prix d['’]origine)\W*"
)
REPLACED_AFTER = re.compile(more.REPLACED_AFTER)
WAS_BEFORE_NOW = before(rf"\b(?:de|from|von|{more.WAS_BEFORE_NOW})")
NOW_BEFORE = before(
    r"\b(?:now|only|just|sale|por(?: apenas| s[óo]lo)?|agora|ahora|jetzt|nur(?: noch)?|maintenant|ora"
    r"|(?:sale|our|your|special|current|deal) price)|[现現特售][价價]|促[销銷][价價]|[优優]惠[价價]|秒杀价|活动价"
    r"|網路價",
    more.NOW_BEFORE,
)
_WITH_TAX = (
    rf"(?:inc|incl|inkl|including|com|c/|con)\.? ?(?:\d+ ?%)? ?{_TAX}|ttc\b|brutto|{_TAX} incl\w*|含[税稅]"
    rf"|{more.WITH_TAX}"
)
SALE_LABEL = re.compile(
    r"(?:now(?: only)?|sale|(?:sale|special|offer|deal|our|your|discount(?:ed)?) price|price (?:after|with) discount"
    r"|oferta|agora|ahora|pre(?:ço|cio) (?:promocional|especial|co[mn] desc\w+|(?:de )?oferta|rebajado)|jetzt(?: nur)?"
    r"|(?:sonder|aktions|angebots)preis|unser preis|notre prix|prix (?:promo\w*|soldé|remisé|spécial)"
    r"|(?:[现現特]|促[销銷]|[优優]惠|本店售|活动)[价價]格?)[\s:：!]*"
)
PER_CENT_BADGE = re.compile(r"\W*(?:\w+ )?[-−–]? ?([1-9]\d?) ?%(?: \w+| de desc\w+)?\W*")
FORMER_IF_HIGHER = before(r"% off(?: of)?|\bpvp")
PRICE_BEFORE = before(
    rf"\b(?:price|pre[çc]o|precio|preis|prix|prezzo|valor|bid|pvp|{more.PRICE})|[价價価]格?|bruttopreis",
    rf"(?:{_WITH_TAX})[.)）]*",
)
FROM_BEFORE = before(
    r"\b(?:from|starting (?:at|from|price|bid)|starts at|between|entre|zwischen|as low as|from (?:just|only)|ab"
    rf"|{more.FROM_BEFORE}|[aà] partir d[eoa]|desde|dès|a partire da)"
)
FROM_AFTER = re.compile(r"\W*起|[-–~～]\d+(?:[.,]\d+)*(?![\d.,]* ?%)")
RANGE = re.compile(r"[-–—~～]|to|through|auf|and|et|und|y|a|à|até|bis|至|到")

INSTALMENTS_BEFORE = before(
    r"(?<![\d.,])(\d{1,2}) ?(?:[x×]|期)(?:[^\d]{0,25}?(?:de|of|à|von|juros|inter[eé]s\w*|frais|每期))?"
    rf"|(?<![\d.,])(\d{{1,2}}) (?:[\w-]+ ){{0,2}}{_PARTS}\b[^\d]{{0,28}}|(?:monthly payments?|pay monthly|monatsrate"
    rf"|月供|每期|pay in (\d))(?: of)?"
)
INSTALMENTS_AFTER = after(
    rf"[x×] ?(\d{{1,2}}) ?(?:期|{_PARTS})|(?:{_PER} ?(?:user|seat)\W{{0,3}})?(?:(?:{_PER}|im|ao) ?{_MONTH}(?![a-z])"
    rf"|billed )|mtl\b|monatlich|monthly|mensa[li]"
)
IN_PARTS = after(rf"(?:em|en|in) (?:até |hasta )?([2-9]|[1-9]\d) ?(?:x|{_PARTS})")
UNIT_BEFORE = before(
    rf"(?:(?:price|pre[çc]o|precio|preis|prix|prezzo) (?:{_PER}|do|du) ?|每)((?:\d+ ?)?(?:{_UNIT}|公?斤|千?克))"
    rf"|\b(\d+ ?(?:{_UNIT})) ?=|grundpreis"
)
UNIT_AFTER = after(
    rf"{_PER} ?((?:\d+(?:[.,]\d+)? ?)?(?:(?:{_UNIT})(?![^\W\d]| {_PACKAGE})|公?斤|千?克|毫?升|平?方?米))"
)
PIECE_AFTER = after(rf"{_PER} ?((?:\d+ ?)?(?:(?:{_PIECE})\b|[件个個片包盒]))|(each|ea|cada)\b")
WITHOUT_TAX_BEFORE = before(
    rf"\b(?:ex|exc|excl|excluding|without|sem|s/|sin|ohne|hors)\.? ?{_TAX}(?: nac\w*)?\.?",
    r"netto(?:preis)?|\bht|未[税稅]",
    more.WITHOUT_TAX_BEFORE,
)
WITHOUT_TAX_AFTER = after(
    rf"(?:ex|exc|excl|exkl|excluding|without|before|sem|s/|sin|más|ohne|zzgl|hors|plus|\+)\.? ?(?:\d+ ?%"
    rf"|gesetzl\w*\.?)? ?{_TAX}\b"
    rf"|netto?\b|h\.?t\b|{_TAX} (?:no inclu|não inclu|esclus|excl|not incl)|未[税稅]|不含[税稅]|税抜",
    more.WITHOUT_TAX_AFTER,
)
WITH_TAX_AFTER = after(_WITH_TAX)

GOES_ON = re.compile(r"(?:with|no|na|com|con|mit|avec|[àa] vista|for) ")  # a new line that continues the amount's own
A_NAME = re.compile(r"[^\W\d]{2}\S* .*[^\W\d]{2}")  # two words or more, unless they are among those below
NO_NAME = re.compile(
    r"pri[cxj]|pre[cçiz]|cena|sale|\bnow\b|only|\bnur\b|jetzt|a[hg]ora|deal|off?er|angebot|promo|total|\bpor\b|%"
    r"|sto[cq]|lager|dispon|availab|review|avalia|bewert|avis\b|sku|cart|\bbag\b|buy|compra|purchase|kauf|achat|\bpay"
    rf"|{_SHIPPING}|\b{_TAX}\b|{more.PRICE}"
)
NO_PRODUCTS_NAME = re.compile(rf"[:：价價価]|\b(?:price|pre[çc]i?o|preis|prix|prezzo|{more.PRICE})\b", re.IGNORECASE)
WITH_TAX_IN_BRACKETS = re.compile(rf"[(（] ?(?:{_WITH_TAX})[ .:：]*")
A_LABEL_ABOVE = re.compile(
    rf"[:：]$|pri[cx]|pre[cçi]|[价價]|^\S+$|^{WITH} |^(?:ou |em |até )*\d+ ?x|\b(?:de|of|à|von)$"
)
