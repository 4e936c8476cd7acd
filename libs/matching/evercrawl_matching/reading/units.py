"""The words for units and for packs."""

from typing import NamedTuple

from evercrawl_matching.reading.text import fold


class Unit(NamedTuple):
    dimension: str
    factor: float  # to the dimension's base unit
    symbol: str


_SPELLINGS = {
    Unit("mass", 0.001, "mg"): 'mg мг מ"ג',
    Unit(
        "mass", 1, "g"
    ): "g gr grs gm gms gram grams gramm gramme grammes gramos grammi gramas г гр גרם גר ג グラム 克",
    Unit("mass", 1000, "kg"): 'kg kgs kilo kilos kilogram kilograms kilogramm кг ק"ג קילו キロ 公斤 千克',
    Unit("mass", 28.3495, "oz"): "oz ounce ounces",
    Unit("mass", 453.592, "lb"): "lb lbs pound pounds",
    Unit("volume", 1, "ml"): 'ml millilitre millilitres milliliter milliliters мл מ"ל 毫升',
    Unit("volume", 10, "cl"): "cl",
    Unit("volume", 100, "dl"): "dl",
    Unit(
        "volume", 1000, "l"
    ): "l lt ltr litre litres liter liters litro litros litri litr л литр литра ליטר לי ל リットル 升",
    Unit("volume", 29.5735, "fl oz"): "floz",
    Unit("volume", 3785.41, "gal"): "gal gallon gallons",
    Unit("capacity", 0.001, "MB"): "mb мб",
    Unit("capacity", 1, "GB"): "gb go gigabyte гб",
    Unit("capacity", 1000, "TB"): "tb terabyte тб",
    Unit("length", 0.1, "mm"): 'mm мм מ"מ',
    Unit("length", 1, "cm"): 'cm см ס"מ',
    Unit("length", 100, "m"): "m metre metres meter meters metro metros metri м מטר",
    Unit("inches", 1, "in"): 'inch inches zoll pouces pulgadas pollici cali дюймов インチ "',
    Unit("length", 30.48, "ft"): "ft foot feet",
    Unit("power", 1, "W"): "w watt watts вт",
    Unit("power", 1000, "kW"): "kw квт",
    Unit("voltage", 1, "V"): "v volt volts",
    Unit("charge", 1, "mAh"): "mah мач",
    Unit("charge", 1000, "Ah"): "ah",
    Unit("frequency", 1, "MHz"): "mhz",
    Unit("clock", 1, "GHz"): "ghz",
    Unit("share", 1, "%"): "%",
}
UNITS = {fold(spelling): unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}

# After a number: so many of what is also sold alone.
PACK_WORDS = fold("pack packs pk pak pck packung set cans bottles dosen flaschen canettes bouteilles latas").split()
PACK_WORDS += fold("botellas lattine bottiglie blikjes flessen 本 缶 パック 瓶").split()
# After a number: what one box holds, which a name often leaves out.
PIECE_WORDS = fold(
    """pcs pc pieces piece count ct units stück stk st stuks pièces pces unidades uds ud pezzi pz szt sztuk ks kpl шт
    יח יחידות 個 枚 个 capsules caps kapseln cápsulas capsule tablets tabs tabletten comprimés comprimidos pods pads
    bags beutel sachets rolls rollen rouleaux rollos pairs paar"""
).split()
# Before a number.
PACK_OF = (
    fold(
        """pack of,packs of,set of,case of,box of,lot of,multipack,lot de,pack de,set de,paquete de,caja de,boîte de,
    confezione da,set da,pacco da,set van,pak van,zestaw,набор из,מארז"""
    )
    .replace(", ", ",")
    .split(",")
)
NAMED_PACKS = {
    fold(name): count
    for count, names in {
        2: "twinpack,twin pack,double pack,doppelpack,duopack,duo pack,two pack,זוג",
        3: "triple pack,dreierpack,three pack,שלישייה,שלישיה,שלישיית",
        4: "four pack,viererpack,רביעייה,רביעיה,רביעיית",
        6: "sixpack,six pack,sechserpack,שישייה,שישיה,שישיית",
    }.items()
    for name in names.split(",")
}
