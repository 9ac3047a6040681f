"""Numbers in words: `twenty-five`, `fünfundzwanzig`, `двадцати пяти`, `二十五`, `1億2000万`."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

from core.figures.vocabulary import POWERS, Words

# English, German, French, Spanish, Italian, Portuguese, Dutch and Russian. 0 stands for "and".
NUMERALS = Words(
    {
        900: r"nove[cn]i?ent[oa]s девят(?:ьсот|исот)",
        800: r"o(?:ch|it)oci?ent[oa]s восемьсот",
        700: r"seteci?ent[oa]s семьсот",
        600: r"seisci?ent[oa]s шестьсот",
        500: r"quin[ih]ent[oa]s пят(?:ьсот|исот)",
        400: r"[cq]uatroci?ent[oa]s четыреста",
        300: r"tre(?:sci|z)ent[oa]s триста",
        200: r"doscient[oa]s duzent[oa]s двести двухсот",
        100: r"hundred hundert honderd ci?ento cents? cien cem сто ста",
        90: r"ninety neunzig nonante noventa novanta? negentig девяност[оа]",
        80: r"eighty achtzig quatre-vingts? huitante ochenta ottanta? oitenta tachtig "
        r"вос[еь]м[ьи]десяти?",
        70: r"seventy siebzig septante setenta settanta? zeventig сем[ьи]десяти?",
        60: r"sixty sechzig soixante sess?enta sessanta? zestig шест[ьи]десяти?",
        50: r"fifty fünfzig cinquante cin[cq]uenta cinquanta? vijftig пят[ьи]десяти?",
        40: r"forty vierzig quarante [cq]uarenta quaranta? veertig сорока?",
        30: r"thirty thirtieth drei(?:ß|ss)ig trente treinta trenta? trinta dertig тридцат[ьи]",
        20: r"twenty twentieth zwanzig vingt veint[ei] venti? vinte twintig двадцат[ьи]",
        19: r"nineteen diciannove dezenove девятнадцат[ьи]",
        18: r"eighteen diciotto dezoito achttien восемнадцат[ьи]",
        17: r"seventeen siebzehn diciassette dezessete семнадцат[ьи]",
        16: r"sixteen sechzehn seize sedici dezesseis zestien шестнадцат[ьи]",
        15: r"fifteen quin[zc]e quindici пятнадцат[ьи]",
        14: r"fourteen quatorze cator[cz]e quattordici veertien четырнадцат[ьи]",
        13: r"thirteen treize tre[cz]e tredici dertien тринадцат[ьи]",
        12: r"twelve twelfth dozen zwölf douze do[cz]e dodici twaalf двенадцат[ьи]",
        11: r"eleven elf on[zc]e undici одиннадцат[ьи]",
        10: r"ten zehn dix dieci diez dez tien десят\w+",
        9: r"nine ninth neun neuf nueve nove negen девят\w+",
        8: r"eighth? acht huit ocho otto oito восемь восьм\w+",
        7: r"seven sieben siebte sept siete sett?e zeven сем[ьи] седьм\w+",
        6: r"six sechs s[eé]is sei zes шест\w+",
        5: r"five fifth fünf cinque cinq cinco vijf пят(?:ь|и|ью|ый|ого|ом|ая)",
        4: r"four vier quatre [cq]uatt?ro четыр\w+ четв[её]рт\w+",
        3: r"three third thrice triple drei dritte trois tr[eéê]s tr[eé] drie три тр[её][хм] "
        r"трет\w+",
        2: r"two twice second double both zwei deux d[oó]s due dois duas twee дв[ае] дву[хм] "
        r"втор(?:ой|ого|ом|ая)",
        1: r"one first single ein(?:s|e[mnrs]?)? erste premi[eè]re? un[eoa]? uma? een één один "
        r"одн\w{1,3} перв\w+",
        0: r"and und et y e en ën",
    }
)
MOST_NUMERALS = 30
PART = re.compile(rf"{POWERS.pattern}|{NUMERALS.pattern}", re.I)
WHOLE = re.compile(rf"((?:{PART.pattern}){{1,8}}?)(?:th|s?te[mnrs]?|[mnrs]|mal|ième)??", re.I)
WORD = re.compile(r"quatre-vingts?|mil millones|[^\W\d_]+", re.I)
HAN_DIGITS = dict(zip("〇一二三四五六七八九零两兩", (*range(10), 0, 2, 2), strict=True))
HAN_POWERS = dict(
    zip("十百千万萬亿億兆천만억조", (1, 2, 3, 4, 4, 8, 8, 12, 3, 4, 8, 12), strict=True)
)


def spelled(text: str) -> Iterator[tuple[int, int, Decimal]]:
    """Yield the start, end and value of each number that is written in words."""
    run: list[int] = []
    start = end = joined = 0
    for word in WORD.finditer(text):
        values = _values(word[0].lower())
        follows = word.start() == joined + 1 and text[joined] in " -"
        adjacent = follows and 0 < len(run) < MOST_NUMERALS
        if adjacent and values == (0,):
            joined = word.end()
            continue
        if run and not (adjacent and any(values) and _continues(run[-1], _total(values))):
            yield start, end, _total(run)
            run = []
        if any(values):
            start = start if run else word.start()
            run += filter(None, values)
            end = joined = word.end()
    if run:
        yield start, end, _total(run)


def han_value(text: str) -> Decimal:
    """Read Chinese, Japanese or Korean numerals, which may be mixed with digits."""
    if all(sign in HAN_DIGITS for sign in text):
        return Decimal("".join(str(HAN_DIGITS[sign]) for sign in text))
    terms: list[tuple[Decimal, bool]] = []
    for sign in re.findall(r"\d+(?:\.\d+)?|\D", text.replace(",", "")):
        if sign in HAN_POWERS:
            terms.append((Decimal(1).scaleb(HAN_POWERS[sign]), True))
        else:
            terms.append((Decimal(HAN_DIGITS.get(sign, sign)), False))
    return _combine(terms)


@lru_cache(5000)
def _values(word: str) -> tuple[int, ...]:
    """Return the numerals that make up a word such as `zweihundertfünfzig`, or none."""
    whole = WHOLE.fullmatch(word) if len(word) < 50 else None
    if whole is None or (whole[1] != word and len(whole[1]) < 4 and not word.endswith("th")):
        return ()
    values = _split(whole[1])
    return () if len(values) > 1 and 0 in (values[0], values[-1]) else values


def _split(word: str) -> tuple[int, ...]:
    """Split a word into the values of its numerals, trying the longest first numeral first."""
    for end in range(len(word), 0, -1):
        if not PART.fullmatch(word, 0, end):
            continue
        rest = _split(word[end:])
        if rest or end == len(word):
            value = NUMERALS.meaning(word[:end])
            if value is None:
                value = 10 ** (POWERS.meaning(word[:end]) or 0)
            return (value, *rest)
    return ()


def _continues(last: int, value: Decimal) -> bool:
    """Whether two words are one number, as `twenty five` is and `two three` is not."""
    if _multiplies(int(value)):
        return value != last
    if last >= 100:
        return value < last
    if last in (60, 80):
        return value < 20  # French counts on from these, as in `soixante-quinze`.
    return last % 10 == 0 and value < 10


def _multiplies(value: int) -> bool:
    return value >= 100 and str(value).strip("0") == "1"


def _total(values: Sequence[int]) -> Decimal:
    terms = [(Decimal(value), _multiplies(value)) for value in values]
    return _combine([(term.normalize() if big else term, big) for term, big in terms])


def _combine(terms: list[tuple[Decimal, bool]]) -> Decimal:
    """Add up terms, after each multiplier has taken in all the smaller terms before it."""
    stack: list[tuple[Decimal, Decimal]] = []
    for value, multiplies in terms:
        taken = []
        while multiplies and stack and stack[-1][1] < value:
            taken.append(stack.pop()[0])
        factor = sum(taken[1:], taken[0]) if taken else 1
        stack.append((value * factor, value) if multiplies else (value, Decimal(0)))
    return sum((value for value, _ in stack[1:]), stack[0][0]) if stack else Decimal(0)
