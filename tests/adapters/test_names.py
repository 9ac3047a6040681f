from core.chat.names import Kind, names_of


async def test_people_groups_and_places_are_listed_through_pages_and_rate_limits(chat, idle):
    dana, robot = chat.add_user("Dana Lee"), chat.add_user("Danabot", bot=True)
    group = chat.add_group("payroll")
    chat.add_channel("pay", private=True)
    chat.add_channel("far", joined=False)
    chat.page_size = 2
    for call in ("users.list", "usergroups.list", "search_members", "list_channels"):
        chat.fail(429, call, retry_after=0)
    names = names_of(idle.platform)

    people = {one.id: one for one in await names.people("Dana Lee")}
    assert people[chat.qualified(dana)].name == "Dana Lee"
    assert people[chat.qualified(dana)].workspace.id == chat.place
    assert [people[chat.qualified(one)].is_bot for one in (dana, robot)] == [False, True]
    assert (await names.person(chat.qualified(dana))).name == "Dana Lee"
    assert [(one.id, one.name) for one in await names.groups()] == [(group, "payroll")]
    [workspace], [general, pay, far] = await names.workspaces(), await names.channels()
    assert (workspace.id, workspace.kind, workspace.name) == (chat.place, Kind.WORKSPACE, "Acme")
    assert (general.id, general.name) == (chat.qualified(chat.channel), "general")
    assert (general.is_public, pay.is_public) == (True, False)
    assert (general.lacks_bot, pay.lacks_bot, far.lacks_bot) == (False, False, True)
