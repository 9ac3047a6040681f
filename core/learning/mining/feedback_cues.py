"""Spots corrections, preferences and rephrasings in what people say. The model decides later."""

import re

from core.chat.normalized_text import plain
from core.library.search.engine import keywords
from core.memory.cache.same_question import QUESTION_MARKS

LONGEST = 2000
SENTENCE = r"(?:^\W{0,5}|[.!?:;\n]\s{0,3})"
CORRECTION = re.compile(
    r"^\W{0,5}(?:(?:no|nope|nein|non|não|nee|нет)\s*(?:[,.!:;–—-]|$)"
    r"(?!\s*(?:thank|that['’]s all|danke))"
    r"|no (?:it|that|this|we|they|you|the)\b|wrong\b|incorrect\b|not quite\b|correction\b"
    r"|actually\b[^?]*$)"
    r"|\b(?:that|this|it|answer|figure|number|date|you)(?:['’]s|['’]re| is| are| was| looks| seems)"
    r" (?:\w+ )?(?:wrong|incorrect|false|mistaken|outdated|out of date|misleading|the old"
    r"|not (?:quite )?(?:right|correct|true|what|it\b|helpful))"
    r"|\b(?:that|this|it) (?:isn['’]t|can['’]t be) (?:right|correct|true|what)"
    r"|\byou(?:['’]ve| have)? (?:missed|forgot|left out|ignored|misread|misunderstood|mixed up"
    r"|got (?:it|that|this) wrong|didn['’]t|did not|should(?:n['’]t| not)? have)"
    r"|\b(?:i meant|i (?:was )?ask(?:ed|ing) (?:for|about)|it should be|doesn['’]t answer"
    r"|stimmt (?:so )?nicht|(?:das|ist) (?:falsch|veraltet|nicht (?:richtig|korrekt))|ich meinte"
    r"|c['’]est faux|(?:es|está) (?:incorrecto|mal|errado)"
    r"|è sbagliato|klopt niet|неверно|неправильно)\b|不对|错了|違います|間違",
    re.I,
)
MANNER = (
    "answer|reply|respond|use|give|include|show|list|say|state|mention|cite|quote|write|put|start"
    "|add|keep|be|format|link|name|round|convert|assume|guess"
)
PREFERENCE = re.compile(
    rf"(?:{SENTENCE}|\b(?:please|you|you should|you must),? )(?:always|never(?! mind))\b"
    rf"|(?:{SENTENCE}|\bplease )(?:don['’]t|do not|stop) (?:ever )?(?:{MANNER}|\w+ing\b)"
    r"|\b(?:from now on|going forward|in (?:the )?future,|next time,"
    r"|(?:i|we)(?:['’]d| would)? (?:prefer|rather)|(?:keep|make) (?:it|them|your|answers) "
    r"|be (?:more|less) \w+|be (?:brief|concise)|please (?:answer|reply|respond|use|keep|format)"
    r"|bitte (?:immer|nie|kürzer|antworte)"
    r"|(?:antworte|nenne|gib|schreibe?|zeige?) (?:immer|nie|bitte)"
    r"|ab (?:jetzt|sofort)|in zukunft|viel zu lang|désormais|à l['’]avenir|de ahora en adelante"
    r"|a partir de ahora|voortaan|впредь)|请总是|以后请|今後は"
    rf"|(?:{SENTENCE}|\b(?:that['’]s|that is|this is|way|far|much) )too (?:long|wordy|short|vague)"
    rf"|{SENTENCE}(?:in (?:the )?future|next time)\b[^?]*$",
    re.I,
)
# "Can the fee be more than 100?" asks for a fact. "Can you keep it short?" does not.
ASKING = re.compile(
    rf"{SENTENCE}(?:(?:what|who|when|where|which|how|is|are|do(?! not)|does|did|may|should"
    r"|(?:can|could|would)(?! you)|was|wer|wie|wann|wo|welche\w?|gilt|ist|kann ich)\b"
    r"[^.!?\n]*(?=\?)"
    r"|(?:how (?:do|can)|can) (?:i|we)\b[^.!?\n]*)",
    re.I,
)
AGAIN = re.compile(
    r"\b(?:i mean|rephrase|in other words|put (?:it )?differently|try again)\b", re.I
)
PARTICULAR = re.compile(r"(?<=\w )[A-Z]\w+|\d+")
ALIKE = 0.6


def corrects(text: str) -> bool:
    """Tell whether a message says that the answer before it was wrong."""
    return bool(CORRECTION.search(_told(text)))


def prefers(text: str) -> bool:
    """Tell whether a message says how the bot should behave."""
    return bool(PREFERENCE.search(_told(text)))


def is_feedback(text: str) -> bool:
    """Tell whether a message only corrects or states a preference, and asks nothing.

    It gets a reply like any question, but that no document answers it means nothing.
    """
    return not any(mark in text for mark in QUESTION_MARKS) and (corrects(text) or prefers(text))


def rephrases(earlier: str, later: str, was_answered: bool) -> bool:
    """Tell whether a question asks the earlier one again in other words.

    The same question about another country or year is a follow-up, and no complaint.
    """
    earlier = earlier[:LONGEST]
    later = later[:LONGEST]
    if AGAIN.search(later):
        return True
    before = set(keywords(earlier))
    now = set(keywords(later))
    shared = before & now
    if not shared or plain(earlier) == plain(later):
        return False
    if was_answered and set(PARTICULAR.findall(later)) - set(PARTICULAR.findall(earlier)):
        return False
    return len(shared) / len(before | now) >= (ALIKE if was_answered else ALIKE / 3)


def _told(text: str) -> str:
    """Return a message without the sentences that only ask."""
    return ASKING.sub("?", text[:LONGEST])
