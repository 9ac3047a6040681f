"""`help`: what the bot can do, and who can read the conversation."""

from collections.abc import Mapping


def help_text(commands: Mapping[str, str], retention_days: int, history: str = "") -> str:
    """Write the reply to `help`. `commands` says, by how each is typed, what it does.

    `history` is the paragraph on channel history, if there is one.
    """
    last = f"\n\n{history}" if history else ""
    listed = "\n".join(f"- `{usage}`: {purpose}" for usage, purpose in commands.items())
    return (
        "Ask me about the team's shared folder, and I answer with the file and page. "
        "In a thread you can follow up without mentioning me, until someone else joins in. "
        "Attach a file to ask about it. On an answer, 👍 and 👎 tell me how I did, "
        f"and 🔍 shows the cited page.\n\n{listed}\n\n"
        "**Who can read this:** the threads that I take part in, direct messages included, are "
        f"stored for {retention_days} days. Whoever operates this bot can read them, "
        "and they are sent to Anthropic's Claude to be answered and reviewed. "
        f"Weekly reports show private conversations only as counts.{last}"
    )
