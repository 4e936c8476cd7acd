"""The words around an amount in Dutch, Polish, Russian, Turkish and Japanese. They extend patterns of like names."""

SHIPPING = r"verzendkosten|bezorg(?:ing|kosten)|dostaw[ay]|wysyłk[ai]|доставк[аи]|kargo(?: ücreti)?|送料"
FREE = r"darmow|бесплатн|bedava|ücretsiz|無料|込"
MEMBER = r"\b(?:leden(?:prijs)?|klubowicz\w*|z kartą|по карте|с (?:\w+ )?картой|üye\w*)|会員"
WHOLESALE = r"оптовая цена|опт|cena hurtowa|toptan(?: fiyat)?"
COUPON = r"\b(?:kortingscode|z kodem|промокод|kupon)\w*|クーポン"
TAX = r"ндс|kdv"
UNIT = r"кг|г|л|мл|м[²2]?"
PIECE = r"stuk|szt|шт|adet"
PER = r"za|за"
MONTH = r"maand|mnd|mies\w*|мес\w*|ay"
PARTS = r"termijnen|raty?|платеж\w*|taksit\w*"

SAVING_BEFORE = r"\b(?:bespaart?|korting|oszczędzasz|rabat|экономия|выгода|скидка|kazancınız|indirim)|割引額?|値引き?"
SAVING_AFTER = r"korting|voordeel|taniej|i\W?ndirim\b|引き|お得|相当"
THRESHOLD_BEFORE = r"\b(?:boven(?: de)?|powyżej|свыше|заказ\w* от)"
THRESHOLD_FROM = r"vanaf|od|от"
THRESHOLD_AFTER = r"(?:ve )?üzeri"
OTHER_BEFORE = r"\b(?:statiegeld|kaucja|winkelwagen|koszyk|корзина|sepetim|najniższa cena.{0,40}|30 dni\b.{0,30})"

REGULAR_BEFORE = (
    r"\b(?:advies\w*prijs|(?:oude|normale) prijs|było|cena (?:regularna|katalogowa|sugerowana|przed obniżką)"
    r"|(?:stara|poprzednia) cena|было|(?:старая|обычная) цена|цена без скидки|(?:piyasa|liste) fiyatı|eski fiyat)"
    r"|定価|(?:通常|希望小売|参考)価格"
)
REPLACED_AFTER = r"yerine"
WAS_BEFORE_NOW = r"van"
NOW_BEFORE = (
    r"\b(?:voor|nu|(?:onze |actie)prijs|teraz|cena promocyjna|(?:новая|наша) цена|цена со скидкой|indirimli fiyat)"
    r"|特価|(?:販売|特別|セール)価格"
)
PRICE = r"prijs|cena|цена|стоимость|fiyat"
FROM_BEFORE = r"vanaf|od|от"
WITH_TAX = r"с ндс|kdv dahil|税込み?"
WITHOUT_TAX_BEFORE = r"без ндс|kdv hariç|(?:税抜き?|税別|本体)(?:価格)?"
WITHOUT_TAX_AFTER = r"без ндс|kdv hariç|税別"
