"""Slack as a `Platform`."""

import contextlib
import warnings
from collections.abc import Callable, Sequence

import structlog

from adapters.slack import doctor_checks, files, history, members
from adapters.slack.api import NAME, Json, SlackClient, bare, qualified
from adapters.slack.channel_history import SlackHistory
from adapters.slack.connection import SocketModeConnection
from adapters.slack.directory import SlackDirectory
from adapters.slack.emoji import name_of, sign_of
from adapters.slack.errors import AlreadyReacted, call
from adapters.slack.incoming import (
    channel_changes,
    incoming_events,
    missed_messages,
    shortcut,
    slash_command,
)
from adapters.slack.names import SlackNames
from adapters.slack.outgoing import home_tab, layout, message_payloads
from adapters.slack.outgoing.mrkdwn import MRKDWN
from core.chat.dashboard import Dashboard
from core.chat.events import Address, Message, Sign, Upload, platform_id
from core.chat.missed_messages import Reader
from core.chat.platform import Accept, Channel, Finding, Person, PlatformError
from core.chat.posts import Post
from core.chat.rendering.markdown import render

WORKING = "is working on it…"
"""Slack shows this after the bot's name."""

# Its successor is only for agent apps, which guests cannot use.
warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")

log = structlog.get_logger()


class Slack:
    """Implements `Platform` for Slack."""

    name = NAME
    edit_seconds = 3.0
    working_seconds = 60.0
    max_file_bytes = 10**9

    def __init__(self, bot_token: str, app_token: str, api_url: str | None = None) -> None:
        self._api = SlackClient(bot_token, app_token, api_url)
        self.clock = self._api.clock
        self.names = SlackNames(self._api)
        self._connection = SocketModeConnection(self._api)
        self._directory = SlackDirectory(self._api)
        self.channel_history = SlackHistory(self._api, self._directory, self.link)

    @property
    def connected(self) -> bool:
        return self._connection.connected

    async def listen(self, accept: Accept, on_connect: Callable[[], None]) -> None:
        def connected() -> None:
            # A channel may have become shared while no event could say so.
            self._directory.channels.clear()
            on_connect()

        await self._connection.run(
            lambda payload: self._receive(payload, accept), self._acked, connected
        )

    async def _receive(self, payload: Json, accept: Accept) -> None:
        if channel := incoming_events.shared_channel(payload):
            self._directory.channels.forget(channel)
        me = await self._api.identity()
        if raw := payload.get("event"):
            if raw.get("message"):
                raw = {**raw, "message": await self._api.as_written(raw["message"])}
            payload = {**payload, "event": await self._api.as_written(raw)}
        try:
            change = channel_changes.change_in(payload, me)
            event = (
                change
                or home_tab.request_in(payload)
                or shortcut.referral_in(payload, me)
                or incoming_events.translate(payload, me)
            )
        except (LookupError, TypeError, ValueError) as error:
            # Delivering it again would not help, so it is acknowledged.
            log.warning("slack.payload_not_understood", cause=type(error).__name__)
            return
        if change:
            self._directory.channels.forget(change.channel)
        if event:
            await accept(event)

    async def _acked(self, payload: Json) -> None:
        if "command" in payload:
            await slash_command.warn_if_absent(self._api, self._directory, payload)

    async def close(self) -> None:
        await self._api.close()

    def render(self, markdown: str) -> list[str]:
        return render(markdown, MRKDWN, message_payloads.PART)

    def lay_out(self, markdown: str, small_print: str) -> list[Post]:
        return layout.lay_out(markdown, small_print)

    async def send(self, address: Address, post: Post, key: str) -> str:
        if post.files:
            return await files.share(
                self._api, address, post.files, message_payloads.comment(post), key
            )
        posted = await call(
            self._api.web.chat_postMessage(
                channel=address.channel,
                thread_ts=address.thread,
                **message_payloads.message(post, key),
            )
        )
        return str(posted["ts"])

    async def find(self, address: Address, post: Post, key: str, since: float) -> str | None:
        found = await history.find(self._api, address, key, since)
        files.end_wait(self._api, key, is_shared=found is not None)
        if post.files and not found:
            files.wait_for_earlier_run(self._api, since)
        return found

    async def edit(self, address: Address, message: str, post: Post) -> None:
        if post.files:
            return  # An upload stays as it was shared.
        content = message_payloads.content(post, post.key)
        await call(self._api.web.chat_update(channel=address.channel, ts=message, **content))

    async def delete(self, address: Address, message: str) -> None:
        await call(self._api.web.chat_delete(channel=address.channel, ts=message))

    async def show_working(self, address: Address) -> bool:
        await self._set_status(address, WORKING)
        return address.thread is not None

    async def clear_working(self, address: Address) -> None:
        await self._set_status(address, "")

    async def _set_status(self, address: Address, status: str) -> None:
        """Set a thread's status. The top level of a direct conversation has none."""
        if address.thread:
            await call(
                self._api.web.assistant_threads_setStatus(
                    channel_id=address.channel, thread_ts=address.thread, status=status
                )
            )

    async def react(self, address: Address, message: str, sign: Sign) -> None:
        web, name = self._api.web, name_of(sign)
        with contextlib.suppress(AlreadyReacted):
            await call(web.reactions_add(channel=address.channel, timestamp=message, name=name))

    async def reactors(self, address: Address, message: str) -> list[tuple[str, Sign]]:
        me = await self._api.identity()
        found = await call(
            self._api.web.reactions_get(channel=address.channel, timestamp=message, full=True)
        )
        reactors: list[tuple[str, Sign]] = []
        for reaction in (found.get("message") or {}).get("reactions") or ():
            if sign := sign_of(reaction["name"]):
                users = reaction.get("users") or ()
                reactors += [(qualified(user), sign) for user in users if user != me.user]
        return list(dict.fromkeys(reactors))

    async def history(self, address: Address, before: str, limit: int) -> list[Message]:
        return await history.before(self._api, address, platform_id(before), limit)

    async def missed(self, since: float, known: Sequence[Address], limit: int) -> list[Message]:
        return await missed_messages.missed(self._api, since, known, limit)

    async def readers(self, since: float, known: Sequence[Address]) -> dict[str, Reader]:
        return await missed_messages.readers(self._api, known)

    async def person(self, person: str, groups: Sequence[str] = ()) -> Person:
        return await self._directory.person(person, groups)

    async def channel(self, address: Address) -> Channel:
        return await self._directory.channel(address.channel)

    async def members_among(self, address: Address, names: Sequence[str]) -> list[str]:
        return await members.among(self._api, self._directory, address.channel, names)

    async def direct_address(self, person: str) -> Address:
        opened = await call(self._api.web.conversations_open(users=bare(person)))
        return Address(NAME, opened["channel"]["id"])

    async def readable(self, text: str) -> str:
        return await self._directory.readable(text)

    async def download(self, upload: Upload, max_bytes: int) -> bytes:
        return await files.download(self._api, upload, max_bytes)

    async def link(self, address: Address, message: str) -> str:
        """Build a link in the form of Slack's permalinks, which spares a call to ask for one."""
        try:
            workspace = (await self._api.identity()).url
        except PlatformError:
            workspace = "https://slack.com"
        channel = f"{workspace.rstrip('/')}/archives/{address.channel}"
        message = platform_id(message)
        if not history.TS.fullmatch(message):
            return channel
        link = f"{channel}/p{message.replace('.', '')}"
        if address.thread in (None, message):
            return link
        return f"{link}?thread_ts={address.thread}&cid={address.channel}"

    async def show_dashboard(self, person: str, dashboard: Dashboard) -> None:
        await home_tab.publish(self._api, person, dashboard)

    async def check(self, report_channels: Sequence[str]) -> list[Finding]:
        return await doctor_checks.check(self._api, report_channels)
