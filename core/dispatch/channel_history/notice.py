"""What the bot tells people about the history that it keeps of their channel."""

from core.chat.posts import Post
from core.library.history.messages import IndexedChannel

WHAT_GOES = "If you edit or delete a message, my copy is edited or deleted too."


def notice(private: bool, days: int) -> Post:
    """Write the post which says, once, that a channel's history is on."""
    earlier = "from now on" if days == 0 else f"going back {_days(days)}"
    return Post(
        f"**Channel history is on.** I can now answer from what people say here, {earlier}. "
        f"I name the author and link to the message. {_audience(private)} {WHAT_GOES}"
    )


def help_paragraph(channel: IndexedChannel | None, kept_days: int) -> str:
    """Write what `help` says about history, in a channel that is indexed or anywhere else."""
    if channel:
        return (
            "**Channel history is on here:** I also answer from what people say in this channel. "
            f"It is stored for {_days(kept_days)}, and what bears on a question is sent to Claude. "
            f"{_audience(channel.private)} {WHAT_GOES}"
        )
    return (
        "**Channel history** is off here. In the channels where I have said that it is on, "
        "I also answer from what people say. Direct messages are never searched."
    )


def _audience(private: bool) -> str:
    if private:
        return "I quote it only in this channel."
    return "Since this channel is public, I may quote it elsewhere too."


def _days(days: int) -> str:
    return "1 day" if days == 1 else f"{days} days"
