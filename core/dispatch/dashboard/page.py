"""Puts one person's dashboard together."""

from core.chat.dashboard import Button, Dashboard, Item, Section
from core.dispatch.dashboard import for_approvers, for_everyone, questions, waiting
from core.dispatch.dashboard.reader import Reader
from core.library.folder.overview import read_overview
from core.library.library import Library

REFRESH = Button("refresh", "Refresh")


async def dashboard_of(library: Library, reader: Reader, notice: str = "") -> Dashboard:
    """Write a person's dashboard from what their own scope sees. No model is called."""
    db, asker = library.db, reader.asker
    sections = []
    if asker.is_approver:
        week = await for_approvers.last_week(db)
        sections += [
            await waiting.to_decide(db, reader),
            await for_approvers.use_and_spend(reader, week),
            await for_approvers.gaps(db, reader, week),
            await for_approvers.unreadable(library, reader),
        ]
    overview = await read_overview(db, asker.scope)
    sections += [
        await for_everyone.knowledge(library, asker.scope, overview),
        for_everyone.worth_asking(await questions.suggestions(db, reader, overview)),
        await for_everyone.watched(db, asker),
    ]
    return Dashboard(tuple(section for section in sections if section.items), notice)


def blank(why: str) -> Dashboard:
    """Write a dashboard that only says, in Markdown, why it shows nothing."""
    return Dashboard((Section("", (Item(why, (REFRESH,)),)),))
