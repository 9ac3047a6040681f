"""The files that a new home starts with. The settings are listed from the options themselves."""

import textwrap
from collections.abc import Iterator

from pydantic import BaseModel

from bot.config.field_docs import field_docs
from bot.config.settings import Settings, group_of
from core.chat.platform_ids import PLATFORM_IDS
from core.library.changes.options import NEW_HOME_KEEP_DAYS


def _what_is_served() -> str:
    listed, always = [], []
    for name, ids in PLATFORM_IDS.items():
        if ids.always_served:
            always.append(f"{name.title()}'s {ids.workspace_word} always is.")
        else:
            listed.append(f"A {name.title()} {ids.workspace_word} is served only when listed.")
    return " ".join(listed + always)


INTRO = """\
# Threadlore's settings, each shown with its default. Remove the # before a line to change it.
# Access, approvers, channels and budgets apply within seconds. For the rest, restart the service:
# `threadlore status` names what waits for that. The environment and .env win over this file.
# `threadlore config` sets people, channels and restrictions by name, and keeps your comments.
"""
PLACES = f"""\
# Entries in [[double brackets]] go last: every key below one belongs to it.

## {_what_is_served()}
# [[served]]
# place = "discord:2001"
# paths = ["public"]
# send_files = true

## A further folder, and a drive that rclone mirrors. Their documents are wiki/… and drive/…
# [[folders]]
# name = "wiki"
# path = "/srv/wiki"
#
# [[folders]]
# name = "drive"
# remote = "gdrive:Handbook"

## A path that is hidden everywhere except in these channels and these people's direct messages.
# [[restricted]]
# path = "hr"
# channels = ["slack:C0HR"]
# people = ["slack:U0HR"]
"""
NEW_HOME = {"changes.keep_days": NEW_HOME_KEEP_DAYS}
"""What a new home sets, and an upgrade must not turn on unasked."""
GUIDELINES = """\
# Guidelines

<!-- Say here how the bot should behave, for example: "Answer in British English." Your text goes
to the model with every question, and edits apply at once. The bot rewrites only the section
called Eval Insights. -->
"""


def settings_template() -> str:
    """Return a `threadlore.toml` that shows every setting, commented out, with its default.

    It has dotted keys and no table headers, so that any line works wherever it stands.
    """
    entries = [
        textwrap.fill(about, 100, initial_indent="## ", subsequent_indent="## ")
        + (f"\n{key} = {NEW_HOME[key]}\n" if key in NEW_HOME else f"\n# {key} = {default}\n")
        for key, default, about in describe(Settings)
    ]
    return "\n".join([INTRO, *entries, PLACES])


def describe(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str]]:
    """Yield each setting's key, default as TOML, and description. Plain keys come first."""
    import tomlkit  # Only a new home needs it.

    docs = field_docs(model)
    for name, field in model.model_fields.items():
        if group_of(model, name) is None:
            default = None if field.is_required() else field.get_default(call_default_factory=True)
            shown = "" if default is None else tomlkit.item(default).as_string()
            yield prefix + name, shown, docs.get(name, "")
    for name, field in model.model_fields.items():
        group = group_of(model, name)
        if group is field.annotation and group is not None:
            yield from describe(group, f"{prefix}{name}.")
