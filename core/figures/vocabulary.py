"""The words that give a figure its meaning, as patterns, in the languages that the check knows."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Generic, TypeVar

T = TypeVar("T")
END = r"(?![^\W\d_])"
"""No letter follows."""


class Words(Generic[T]):
    """Looks up what a word means.

    It is given each meaning with its spellings, which are patterns with spaces between them.
    """

    def __init__(self, spellings: Mapping[T, str]) -> None:
        self._patterns = {meaning: "|".join(words.split()) for meaning, words in spellings.items()}
        self.pattern = f"(?:{'|'.join(self._patterns.values())})"
        self.meaning = lru_cache(2000)(self._meaning)

    def _meaning(self, word: str) -> T | None:
        fits = (m for m, words in self._patterns.items() if re.fullmatch(words, word, re.I))
        return next(fits, None)


MONTHS = Words(
    {
        1: r"janu[aá]r\w* jänner janvier janv? enero ene gennaio janeiro январ\w+ січ\w+ stycz\w+",
        2: r"febr\w* feb février févr? febbraio fevereiro феврал\w+ лют\w+ lut(?:y|ego|ym)",
        3: r"march märz mär mrz mars mar[zç]o maart mrt marts mar март\w* берез\w+ marz?e?c[au]?",
        4: r"april\w? apr avril avr abril abr апрел\w+ квіт\w+ kwie[tc]\w+",
        5: r"mayo? maio? maggio mei maj[au]? ма[йяе] трав(?:ень|н\w+)",
        6: r"jun[ei]? juin jun[ih]o giugno июн\w+ черв(?:ень|н\w+) czerw\w+",
        7: r"jul[yi]? juillet juil jul[ih]o luglio июл\w+ лип(?:ень|н\w+) lipi?e?c\w?",
        8: r"august\w* aug août agosto август\w* серп\w+ sierp\w+",
        9: r"septi?emb\w+ sept? sett?embr[eo] сентябр\w+ верес\w+ wrze\w+",
        10: r"o[ck]tob\w+ o[ck]t octubre ottobre outubro октябр\w+ жовт\w+ październik\w*",
        11: r"novi?emb\w+ nov ноябр\w+ листопад\w* listopad\w*",
        12: r"d[eé][cz]emb\w+ d[eé][cz] dici?embre dic декабр\w+ груд(?:ень|н\w+) grud\w+",
    }
)
POWERS = Words(
    {
        12: r"trillions? trn tn billionen bio bill(?:ón|ones) trilh\w+ трлн триллион\w*",
        9: r"billions? bl?n mrd mld mds mill?[ij]ard\w* milyar bilh\w+ mil\s(?:millones|milhões) "
        r"млрд миллиард\w* мільярд\w*",
        7: r"crores?",
        6: r"mill?ion\w* mill(?:ón|ones) milh[ãõ]\w+ miljo\w+ milyon mio ml?n млн миллион\w* "
        r"мільйон\w*",
        5: r"lakhs?",
        3: r"thousands? tausend tsd teur milliers mille mila? duizend tusen тыс тысяч\w* тис tys",
    }
)
SUFFIX_POWERS = Words(
    {12: "t", 9: "b md", 6: "mm? mil", 3: "k", -2: r"bps? basis\spoints? cents? ct pence p ¢"}
)
"""These may as well be part of a name or a unit, as in `3M` or `5 m`."""
DURATIONS = Words(
    {
        ("seconds", 1): r"se[ck][ou]nd\w* secs? segundos? секунд\w*",
        ("seconds", 60): r"minut\w* mins? минут\w*",
        ("seconds", 3600): r"hours? hrs? h stunden? std heures? horas? or[ae] uur час(?:а|ов)?",
        ("seconds", 86_400): r"days? tag(?:en?)? jours? d[ií]as? giorn[oi] dag(?:en)? день дн\w+",
        ("seconds", 604_800): r"weeks? wochen? semaines? semanas? settiman[ae] weken недел\w+",
        ("seconds", 1_209_600): r"fortnights?",
        ("months", 1): r"months? monat(?:en?)? mois mes(?:es|[ei])? mês maand(?:en)? месяц\w*",
        ("months", 3): r"quarters? quartal\w* trimestr\w+ квартал\w*",
        ("months", 12): r"years? jahr(?:en?)? ans? années? a[ñn]os? ann[oi] jaar год\w* лет",
    }
)
PERIODS = Words(
    {
        ("seconds", 3600): "hourly stündlich",
        ("seconds", 86_400): "daily täglich",
        ("seconds", 604_800): "weekly wöchentlich",
        ("seconds", 1_209_600): "fortnightly biweekly",
        ("months", 1): "monthly monatlich",
        ("months", 3): "quarterly vierteljährlich",
        ("months", 12): "annual(?:ly)? yearly jährlich",
    }
)
CURRENCIES = Words(
    {
        "$": r"\$ usd dollars? dólar(?:es)? доллар\w*",
        "€": r"€ euros? eur евро",
        "£": r"£ gbp pounds?",
        "¥": r"¥ jpy yen cny yuan",
        "₹": r"₹ inr rupees?",
        "CHF": r"chf francs? franken",
    }
)
PERCENT = r"%|per\s?cent|pro[zc]ent|pour\s?cent|por\s?ci?ento|процент"
CLAUSE = (
    r"§§?|\b(?:clauses?|sections?|sec|articles?|art|paragraphs?|para|rules?|chapter|version|v"
    r"|abschnitt|ziffer|artikel|artículo|cláusula|sección|пункт\w*|стать\w+|раздел\w*)\.?"
)
HEDGE = re.compile(
    r"(?:[~≈<>约約近]|\b(?:about|around|roughly|approx\w*|nearly|almost|some|close to|over|under"
    r"|(?:more|less|fewer) than|etwa|rund|ca|circa|knapp|fast|gut|über|ungefähr|environ|près de"
    r"|plus de|unos|unas|casi|cerca de|más de|aproximadamente|alrededor de|ongeveer|ruim|около"
    r"|примерно|почти|более|свыше))[\s.*$€£¥]*(?:(?:USD|EUR|GBP|CHF|US\$)\s?)?$",
    re.I,
)
ENGLISH = re.compile(
    r"\b(?:the|and|were|with|from|that|this|you|your|than)\b|\b(?:is|was) \$", re.I
)
"""Enough to tell that a point is a decimal point."""
