"""What the wording of a question gives away before any model has read it."""

import re

GREETING = re.compile(
    r"(?:\W*(?:(?:hi|hello|hey)(?: all| everyone| team| bot)?|good (?:morning|afternoon|evening)"
    r"|thanks|thank you|there|threadlore|help|(?:how|what) can you help(?: me| us)?(?: with)?"
    r"|what (?:can|do) you do(?: for me| for us)?|what can (?:i|we) ask(?: you)?|how do you work"
    r"|who are you|what are you|how are you|hallo|moin|guten (?:morgen|tag)|danke"
    r"|bonjour|salut|merci|hola|gracias|ciao|olá|привет|здравствуйте|спасибо|你好|こんにちは)\b)+\W*",
    re.I,
)
TODAY = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|now|ago|so far|to date|ytd|overdue|upcoming"
    r"|(?:this|next|last|current|past|coming) (?:\d+ )?(?:(?:week|month|quarter|year|day)s?"
    r"|weekend|(?:mon|tues|wednes|thurs|fri|satur|sun)day)|when is the next"
    # "How long until they can try again?" asks for a waiting period, which is the same on any day.
    r"|(?:days|weeks|months|long) (?:since|(?:until|till)(?! (?:an?|someone|\w+ (?:can|may))\b))"
    r"|heute|gestern|jetzt|(?:diese|nächste|letzte)[nmsr]? (?:woche|monat|jahr)"
    r"|aujourd.hui|demain|hoy|ayer|oggi|domani|hoje|vandaag|сегодня|завтра|вчера|сейчас)\b"
    r"|今天|明天|昨天|今年|今日|明日|本周|本月",
    re.I,
)
OWN = re.compile(
    r"\b(?:my|mine|am i|i am|i['’]m|(?:have|did|was) i|(?:for|to|about) me|mein\w{0,2}|bin ich"
    r"|mon|mes|mis?|mi[oa]|meu|minha|mijn|мо[йяиеё])\b|我的|私の",
    re.I,
)
HOW_TO = re.compile(
    r"\b(?:(?:how|where|what) (?:do|should) i(?! have)|can i|how to|wie kann ich)\b", re.I
)


def is_greeting(text: str) -> bool:
    """Whether the text is only a greeting, thanks or a question about the bot."""
    return len(text) < 80 and bool(GREETING.fullmatch(text))


def depends_on_today(text: str) -> bool:
    """Whether a question has words such as `next week`, which need today's date."""
    return bool(TODAY.search(text))


def is_about_asker(text: str) -> bool:
    """Whether the answer depends on who asks.

    It does for `Who is my manager?`, but `How do I reset my password?` has one answer for
    everybody.
    """
    return bool(OWN.search(text)) and not HOW_TO.search(text)


def mentions(text: str, name: str) -> bool:
    """Whether any part of a person's name stands in the text."""
    parts = [re.escape(part) for part in re.findall(r"[^\W\d_]{2,}", name)]
    spellings = "|".join([*parts, *(part.capitalize() for part in parts)])
    return bool(parts and re.search(rf"(?<![A-Za-z])(?:{spellings})(?![a-z])", text))
