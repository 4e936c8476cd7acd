"""The words that shops put before and after an amount, in lower case. Each pattern starts or ends at the amount."""

import re

_SHIPPING = (
    r"shipping|delivery|postage|p&p|frete|portes|entrega|env[ií]o|versand\w*|lieferung|livraison|frais de port"
    r"|spedizione|consegna|verzending|运费|運費|邮费|快递|配送"
)
_MEMBER = (
    r"\b(?:members?(?:hip)?|club\w*|prime|loyalty|vip|nectar|s[óo]cios?|assinantes?|membros?|miembros?|fidelidade"
    r"|mitglied\w*|kundenkarte|treuepreis|adh[ée]rents?|membres?|fid[ée]lit[ée]|soci)\b|会员|會員|plus价"
    r"|\b(?:(?:la|votre) carte\b(?! bancaire)|(?:with|w/) card\b|card price|trade price|students?(?= price|:)|lidl plus"
    r"|payback|app[- ]?(?:price|preis))"
)
_COUPON = (
    r"\b(?:coupon|code|voucher|cupom|cup[ãa]o|cup[óo]n|c[óo]digo|gutschein\w*|rabattcode|codice)\b|券[后後]|用券"
    r"|\brebate\b|first (?:order|purchase)|primeira compra|primera compra|新人[价價]|到手[价價]"
)
_SUBSCRIPTION = (
    r"subscri\w+|auto-?ship|assinatura|suscripci[óo]n|spar-?abo|\babo\b|abonnement|deliver(?:ed)? every|repeat delivery"
    r"|订阅|訂閱"
)
_PAYMENT = (
    r"boleto|transfer[eê]ncia|bank transfer|vorkasse|überweisung|virement|efectivo|dep[óo]sito|d[ée]bito"
    r"|financiado|financed|tarjeta (?!de )\w+"
)
_WITH = (
    r"(?:with|using|after|on|for|via|by|no|na|com|pelo|para|con|por|en|mit|bei|für|als|avec|pour|par|[àa] vista"
    r"|pag(?:ando|o|amento))"
)
_BADGE = r"(?:\d+ ?%(?: off)?\W*)?"
_TAX = r"(?:vat|tax\w*|gst|iva|mwst|ust|mehrwertsteuer|tva|btw|impuestos|impostos)"
_UNIT = (
    r"kg|kilo\w*|quilo|gr?|gram+s?|gramas?|mg|l|lt|lit(?:er|re|ro)s?|[mcd]l|m[²³23]?|qm|cm|met(?:er|re|ro)s?|mètre|lfm"
    r"|lbs?|pound|(?:fl\.? ?)?oz|ounce|sq\.? ?(?:ft|m)|ft|foot|yard|gal(?:lon)?|wash|serving|sheets?|dose|wl"
)
_PIECE = (
    r"each|ea|count|ct|item|piece|pcs?|unit|un|und|unid\w*|unité|pièce|peça|pieza|stück|stk|st|pezzo|pack|pair|set|can"
    r"|bottle|roll|lata|garrafa|botella|flasche|bouteille"
)
_PACKAGE = r"(?:ball|bag|bottle|box|jar|pack|tin|tub|roll|sack|skein)\b"
_PER = r"(?:/|每|(?:per|por|pro|je|par|le|la|el|al|o|a|au|the)\b)"
_MONTH = r"(?:mo|mth|month|m[eê]s|monat|mois|mese|月|期|week|wk|yr|year|ano|año|jahr|an)"
_PARTS = (
    r"(?:payments?|instal+ments?|parcelas|vezes|presta[çc][õo]es|cuotas|meses|pagos|plazos|mensualidades|msi"
    r"|\w*raten|monate|fois|mensualités|paiements|rate|months)"
)


def _before(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{words})[\s:：*(~!]*$")


def _after(words: str) -> re.Pattern[str]:
    return re.compile(rf"[\s*()（,.-]*(?:{words})")


SAVING_BEFORE = _before(
    r"\b(?:save|saves|saved|savings?|discount|cashback|earn|economi[zs]e|economia|desconto|poup[ae]|poupança|ganhe"
    r"|ahorr[aeo]s?|descuento|sparen|sparst|spare|ersparnis|rabatt|[ée]conomisez|[ée]conomies?|remise|réduction"
    r"|risparmi[ao]?|sconto)(?: (?:of|de|di|von|sie|up to|até|hasta|an extra|\d+ ?%))*|[省减減返]|优惠|優惠|折抵"
)
SAVING_AFTER = _after(
    r"off\b(?![ -]?(?:white|road))|savings?\b(?!:)|cash ?back|gift card|(?:statement |store )?credit\b(?! card)|(?:de"
    r"|di|em|en) (?:desconto|descuento"
    r"|réduction|remise|sconto|cashback|ahorro|economia)|rabatt\b|sparen|gespart|günstiger|offerts|优惠券|折[价價]券"
)
SHIPPING_BEFORE = _before(
    rf"(?:{_SHIPPING})(?: (?:costs?|fees?|charge|rate|from|for|only|is|de|por|ab|fixo|standard|est[áa]ndar|à|desde))*"
)
FREE_OR_INCLUDED = re.compile(r"free|gr[áa]tis|gratuit|kostenlos|kostenfrei|frei\b|in[ck]l|zzgl|excl|plus|免|包")
SHIPPING_AFTER = _after(
    rf"(?:(?:de|di|for|en|em|flat rate|standard) )?(?:gastos de |spese di )?(?!versand(?:fertig|bereit))(?:{_SHIPPING})"
    r"(?! (?:in|within|by|sous|en|em|am|bis|le|entre|até) \w)"
    r"(?![\w:： ]*(?:gr[áa]ti|free|frei|kostenlos|gratuit|offert|inclu|calcul|[:：]))"
)
THRESHOLD_BEFORE = _before(
    r"\b(?:over|above|under|below|spend|orders? of|acima de|abaixo de|superior(?:es)? a|m[áa]s de|mais de|über|unter"
    r"|(?:bestell|einkaufs|waren)wert(?: von)?|supérieures? à|oltre|superiori a|min\w*\.? (?:order|spend)(?: value)?"
    r"|(?:pedido|compra) m[íi]nim[oa]|faltam?|faltan|falta apenas|up to|até|hasta|bis zu"
    r"|jusqu['’]à)|[满滿]"
    rf"|(?:{_SHIPPING}|portofrei|gratuit\w*|offerte?s?).{{0,40}}\b(?:from|ab|dès|desde|[aà] partir d[eo]|da)"
)
THRESHOLD_AFTER = _after(
    r"or more|and (?:up|above|over)|\+ (?:orders|purchase)|d['’]achats?|em compras|de compra|以上|包邮|away\b"
    r"|(?:more|left) (?:for|to|and)\b|to go\b|para (?:\w+ ){0,2}(?:frete|env[ií]o|portes)"
    r"|pour (?:\w+ ){0,3}(?:livraison|frais)|bis zu[mr] "
)
OTHER_BEFORE = _before(
    r"\b(?:approx\w*\.?|aprox\w*\.?|ca\.|circa|environ|env\.|ungefähr|etwa|deposit|pfand|dont|[ée]co-?\w+\.?|sub-?total"
    r"|cart|basket|warenkorb|panier|carrinho|carrito|gift ?wrap\w*|warranty|garanti[ea]\w*|(?:protection )?plan"
    r"|(?:import )?(?:fees|charges)|estimate|est\.|used(?: from)?|entrada(?: de)?|enganche|anzahlung|acompte"
    r"|down payment|salary|last sale|com juros\W+total|buyer.?s premium|(?:minimum|next) bid|(?:order|grand) total"
    r"|(?:sample|swatch|muster|amostra|muestra|échantillon)s?(?: (?:for|für|por|pour|price))?|tax|iva|worth|valued at"
    r"|im wert von|d['’]une valeur de|(?:highest|lowest) price(?: is)?|prix le plus bas|niedrigster preis|menor preço"
    r"|precio más bajo)|[≈约約]|\bnew \(\d+\) from|(?:last|past|últimos|letzten|ultimi) (?:30|trinta|treinta) (?:days"
    r"|dias|días|tage\w*|giorni)\b.{0,30}|\b30 (?:derniers jours|(?:days|dias|días|tage\w*) (?:before|prior|ante"
    r"|vor)).{0,40}|30-(?:day|tage).{0,20}"
)
TAX_LINE = re.compile(rf"(?:\d+ ?% )?{_TAX}\.?(?: ?\(?@? ?\d+ ?%\)?)? ?:?")
OTHER_AFTER = _after(r"pfand|deposit|(?:d['’]|de )?[ée]co-?(?:part|tax)|value\b|fee\b|(?:de )?(?:iva|tva|vat)\W*$")

REGULAR_BEFORE = _before(
    r"\b(?:was|were|before|previously|originally|list|rrp|msrp|m\.?r\.?p\.?|srp|uvp|pvpr|retail|reg\.?|regular(?:ly)?"
    r"|normal(?:ly)?|compare(?:d)? (?:at|to)|comp\. value|(?:reduced|down) from"
    r"|antes|era|statt|anstatt|vorher|bisher|ursprünglich|avant|au lieu de|anziché|invece di"
    r"|(?:list|regular|original|old|retail|previous|typical|normal|full|standard) price(?: was)?"
    r"|pre(?:ço|cio) (?:normal|original|anterior|habitual|regular|antigo|recomendado|sugerido|de (?:lista|tabela))"
    r"|(?:listen|normal|original|streich)preis|(?:alter|regulärer|ehemaliger|ursprünglicher) preis|preisempf\w*\.?"
    r"|ancien prix|prix (?:conseillé|barré|initial|normal|habituel|public|de référence|d['’]origine)"
    r"|prezzo (?:consigliato|precedente|di listino))|原[价價]|市[场場]?[价價]|定[价價]|建[议議][零售]*[价價]|划线价"
    r"|吊牌价|参考价|专柜价|(?:市[场場]|原始?|参考)[价價]格"
)
PAST_BEFORE = _before(r"\b(?:was|previously|antes|era|statt|vorher|bisher|au lieu de|ancien prix|old price)")
REGULAR_AFTER = re.compile(
    r"\W*(?:(?:list|regular|original|old|retail) price|rrp|msrp|uvp|preço normal|prix d['’]origine)\W*"
)
WAS_BEFORE_NOW = _before(r"\b(?:de|from|von)")
NOW_BEFORE = _before(
    r"\b(?:now|only|just|sale|por(?: apenas| s[óo]lo)?|agora|ahora|jetzt|nur(?: noch)?|maintenant|ora"
    r"|(?:sale|our|your|special|current|deal) price)|[现現特售][价價]|促[销銷][价價]|[优優]惠[价價]|秒杀价|活动价"
    r"|網路價"
)
_WITH_TAX = rf"(?:inc|incl|inkl|including|com|c/|con)\.? ?(?:\d+ ?%)? ?{_TAX}|ttc\b|brutto|{_TAX} incl\w*|含[税稅]"
SALE_LABEL = re.compile(
    r"(?:now(?: only)?|sale|(?:sale|special|offer|deal|our|your|discount(?:ed)?) price|price (?:after|with) discount"
    r"|oferta|agora|ahora|pre(?:ço|cio) (?:promocional|especial|co[mn] desc\w+|(?:de )?oferta|rebajado)|jetzt(?: nur)?"
    r"|(?:sonder|aktions|angebots)preis|unser preis|notre prix|prix (?:promo\w*|soldé|remisé|spécial)"
    r"|(?:[现現特]|促[销銷]|[优優]惠|本店售|活动)[价價]格?)[\s:：!]*"
)
PER_CENT_BADGE = re.compile(r"\W*(?:\w+ )?[-−–]? ?([1-9]\d?) ?%(?: \w+| de desc\w+)?\W*")
FORMER_IF_HIGHER = _before(r"% off(?: of)?|\bpvp")
PRICE_BEFORE = _before(
    rf"\b(?:price|pre[çc]o|precio|preis|prix|prezzo|valor|bid|pvp)|[价價]格?|bruttopreis|(?:{_WITH_TAX})[.)]*"
)
FROM_BEFORE = _before(
    r"\b(?:from|starting (?:at|from|price|bid)|starts at|between|entre|zwischen|as low as|from (?:just|only)|ab"
    r"|[aà] partir d[eoa]|desde|dès|a partire da)"
)
FROM_AFTER = re.compile(r"\W*起|[-–~～]\d+(?:[.,]\d+)*(?![\d.,]* ?%)")
RANGE = re.compile(r"[-–—~～]|to|through|auf|and|et|und|y|a|à|até|bis|至|到")

INSTALMENTS_BEFORE = _before(
    r"(?<![\d.,])(\d{1,2}) ?(?:[x×]|期)(?:[^\d]{0,25}?(?:de|of|à|von|juros|inter[eé]s\w*|frais|每期))?"
    rf"|(?<![\d.,])(\d{{1,2}}) (?:[\w-]+ ){{0,2}}{_PARTS}\b[^\d]{{0,28}}|(?:monthly payments?|pay monthly|monatsrate"
    rf"|月供|每期|pay in (\d))(?: of)?"
)
INSTALMENTS_AFTER = _after(
    rf"[x×] ?(\d{{1,2}}) ?(?:期|{_PARTS})|(?:{_PER} ?(?:user|seat)\W{{0,3}})?(?:(?:{_PER}|im|ao) ?{_MONTH}(?![a-z])"
    rf"|billed )|mtl\b|monatlich|monthly|mensa[li]"
)
IN_PARTS = _after(rf"(?:em|en|in) (?:até |hasta )?([2-9]|[1-9]\d) ?(?:x|{_PARTS})")
UNIT_BEFORE = _before(
    rf"(?:(?:price|pre[çc]o|precio|preis|prix|prezzo) (?:{_PER}|do|du) ?|每)((?:\d+ ?)?(?:{_UNIT}|公?斤|千?克))"
    rf"|\b(\d+ ?(?:{_UNIT})) ?=|grundpreis"
)
UNIT_AFTER = _after(
    rf"{_PER} ?((?:\d+(?:[.,]\d+)? ?)?(?:(?:{_UNIT})(?![^\W\d]| {_PACKAGE})|公?斤|千?克|毫?升|平?方?米))"
)
PIECE_AFTER = _after(rf"{_PER} ?((?:\d+ ?)?(?:(?:{_PIECE})\b|[件个個片包盒]))|(each|ea|cada)\b")
WITHOUT_TAX_BEFORE = _before(
    rf"\b(?:ex|exc|excl|excluding|without|sem|s/|sin|ohne|hors)\.? ?{_TAX}(?: nac\w*)?\.?|netto(?:preis)?|\bht|未[税稅]"
)
WITHOUT_TAX_AFTER = _after(
    rf"(?:ex|exc|excl|exkl|excluding|without|before|sem|s/|sin|más|ohne|zzgl|hors|plus|\+)\.? ?(?:\d+ ?%"
    rf"|gesetzl\w*\.?)? ?{_TAX}\b"
    rf"|netto?\b|h\.?t\b|{_TAX} (?:no inclu|não inclu|esclus|excl|not incl)|未[税稅]|不含[税稅]|税抜"
)
WITH_TAX_AFTER = _after(_WITH_TAX)

# Conditions that lower a price, by kind: the words before the amount, and those after it.
CONDITIONS = {
    kind: (
        _before(rf"(?:{words})[^.!?|]{{0,{reach}}}"),
        _after(rf"{_BADGE}(?:{_WITH} (?:[^\s.!?]+ ){{0,4}}?)?(?:{words})"),
    )
    for kind, words, reach in (
        ("pix", r"\bpix\b", 25),
        ("payment_method", _PAYMENT, 20),
        ("coupon", _COUPON, 22),
        ("member", _MEMBER, 16),
        ("subscription", _SUBSCRIPTION, 22),
        ("trade_in", r"trade-in|以旧换新", 16),
    )
}
NAMES_A_PRODUCT = re.compile(
    r"non-?(?:member|club)|n[ãa]o[- ]s[óo]cio|nicht-?mitglied|(?:product|item|produto|producto|article|bar) ?code"
    r"|^code:|\b(?:earn|get free|ganh\w+)\b|^c[óo]d\w*:? ?\S*\d"
)
GOES_ON = re.compile(r"(?:with|no|na|com|con|mit|avec|[àa] vista|for) ")  # a new line that continues the amount's own
A_NAME = re.compile(r"[^\W\d]{2}\S* .*[^\W\d]{2}")  # two words or more, unless they are among those below
NO_NAME = re.compile(
    r"pri[cxj]|pre[cçiz]|cena|sale|\bnow\b|only|\bnur\b|jetzt|a[hg]ora|deal|off?er|angebot|promo|total|\bpor\b|%"
    r"|sto[cq]|lager|dispon|availab|review|avalia|bewert|avis\b|sku|cart|\bbag\b|buy|compra|purchase|kauf|achat|\bpay"
    rf"|{_SHIPPING}|\b{_TAX}\b"
)
A_LABEL_ABOVE = re.compile(
    rf"[:：]$|pri[cx]|pre[cçi]|[价價]|^\S+$|^{_WITH} |^(?:ou |em |até )*\d+ ?x|\b(?:de|of|à|von)$"
)
ONE_TIME = re.compile(r"one[- ]time|compra (?:única|avulsa)|einmal|achat (?:unique|ponctuel)")
QUANTITY_BEFORE = _before(
    r"\b(?:[2-9]|\d\d+) (?:for|por|für|pour)|\b(?:buy|leve|compre|lleva|ab|dès|[aà] partir de) (?:[2-9]"
    r"|\d\d+)\b[^\d]{0,25}"
    r"|(?<!ages )(?<!size )\b(?:[2-9]|\d\d+)(?:\+| or more| ?[-–] ?\d+)(?: (?:units|pcs|pieces|items|stück|unidades))?"
    r"|\b(?:atacado|mayoreo|por mayor|wholesale(?: price)?|批[发發][价價])|\b[23](?:ª|a|nd|rd|e|ème) (?:unid|item|unit"
    r"|article).{0,14}"
)
