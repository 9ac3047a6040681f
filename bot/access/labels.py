"""How people and places are named to the operator."""

from collections import Counter
from collections.abc import Iterable, Iterator

from bot.config.settings_file import one_line
from core.chat.names import Kind, Named
from core.chat.platform_ids import PLATFORM_IDS, platform_of

SIGNS = {Kind.PERSON: "@", Kind.GROUP: "@", Kind.CHANNEL: "#", Kind.WORKSPACE: ""}


def name_of(named: Named) -> str:
    """Return `@Dana`, `#ops` or `Acme`, or an empty string if the name is not known."""
    name = one_line(named.name)
    return SIGNS[named.kind] + name if name else ""


def label(named: Named) -> str:
    """Return the name, or else the id. A workspace is introduced as one."""
    if named.kind == Kind.WORKSPACE:
        ids = PLATFORM_IDS[platform_of(named.id)]
        return f"the {ids.name.title()} {ids.workspace_word} {name_of(named) or named.id}"
    return name_of(named) or named.id


def labels(several: Iterable[Named]) -> str:
    return ", ".join(map(label, several))


def distinct_labels(several: Iterable[Named]) -> dict[str, str]:
    """Return each one's label by id. Where several share a label, each has its id added."""
    by_id = {one.id: label(one) for one in several}
    uses = Counter(by_id.values())
    return {
        identifier: text if uses[text] == 1 else f"{text} ({identifier})"
        for identifier, text in by_id.items()
    }


def full_label(named: Named) -> str:
    """Return the name with all that tells it from another of the same name."""
    others = dict.fromkeys(one_line(name) for name in named.other_names)
    details = [name for name in others if name.casefold() != named.name.casefold()]
    if named.kind == Kind.GROUP:
        details.append("a group")
    if named.is_guest:
        details.append("a guest")
    if named.workspace:
        details.append(f"in {label(named.workspace)}")
    return f"{label(named)} ({', '.join(details)})" if details else label(named)


def cautions(named: Named) -> Iterator[str]:
    """Yield what the operator should know of someone or something that a setting now names."""
    if not named.name:
        yield f"{named.id} could not be looked up, so check that it is right."
    if named.is_closed:
        yield f"{label(named)} is no longer active."
    if named.lacks_bot:
        yield f"The bot is not in {label(named)} yet. Invite it there."
    if named.is_guest:
        yield f"{label(named)} is a guest, and is answered only where guests are."
