"""Decides whether a message is meant for the bot, and whether it wants a reply."""

import re
from dataclasses import replace

from core.chat.events import Message
from core.chat.sessions import Session

EMOJI = re.compile(r"<a?:\w+:\d+>|:[\w+'-]+:")
THANKS = (
    r"(?:many |big )?thanks?(?: you| u)?(?: (?:so|very) much| a (?:lot|million)| again)?|"
    r"thx|tnx|ty|cheers|ok(?:ay)?|got it|great|perfect|cool|nice|awesome|understood|makes sense|"
    r"(?:that s |that is |very |super )?helpful|that helps|(?:much )?appreciated|appreciate it|"
    r"(?:vielen )?danke?(?: ?schön| sehr)?|merci(?: beaucoup)?|(?:muchas )?gracias|"
    r"grazie(?: mille)?|obrigad[oa]|bedankt|dank je|tack|takk|dzięki|dziękuję|спасибо|дякую|"
    r"谢谢|謝謝|ありがとう(?:ございま(?:す|した))?|감사합니다"
)
ONLY_THANKS = re.compile(rf"(?:(?:{THANKS})(?: |$))*")
LONGEST_THANKS = 80
QUESTION_MARK = re.compile("[?？؟❓]|:question:")
OPENS_WITH_MENTION = re.compile(r"\s*(?:<[@!]|@(?:here|everyone))")
QUESTION = re.compile(
    r"[?？؟](?:\s|$|[^\w=&])|^\W*(?:how|what|where|when|who|which|why|does any|is there|can i)\b",
    re.IGNORECASE,
)


def is_addressed(message: Message, session: Session | None) -> bool:
    """Whether a message mentions the bot, is direct, or follows up on its author's question."""
    if message.mentions_bot or message.direct:
        return True
    if session is None or session.asker != message.author:
        return False
    return not (message.mentions_others and OPENS_WITH_MENTION.match(message.text))


def session_after(message: Message, session: Session | None, addressed: bool) -> Session:
    """Return the session as it is after a message, which may change who can follow up."""
    session = session or Session(message.address, message.direct)
    if addressed:
        return replace(session, asker=message.author)
    return session if session.asker == message.author else replace(session, asker=None)


def needs_no_reply(message: Message) -> bool:
    """Whether a message only thanks, acknowledges or shows an emoji."""
    text = message.text
    brings_more = message.uploads or any(quoted.kind != "reply" for quoted in message.quoted)
    if brings_more or not text or len(text) > LONGEST_THANKS or QUESTION_MARK.search(text):
        return False
    words = re.findall(r"\w+", EMOJI.sub(" ", text).casefold())
    return ONLY_THANKS.fullmatch(" ".join(words)) is not None


def is_question(message: Message) -> bool:
    """Whether a message reads as a question to anyone. One put to a colleague does not."""
    return not OPENS_WITH_MENTION.match(message.text) and bool(QUESTION.search(message.text))
