"""What the loopback Slack and Discord servers share, so that one scenario runs on both.

    async with SlackServer() as chat:  # or DiscordServer()
        ...  # start the product with chat.env
        await chat.connected()
        question = await chat.say("How much leave do I get?")
        [answer] = await eventually(lambda: chat.replies(question))

People, channels and messages go by the platform's own ids. `chat.qualified(id)` gives the form that
the settings use.
"""

import contextlib
import email.utils
import math
import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from aiohttp import web

from tests.waiting import eventually


@dataclass(eq=False, slots=True)
class Said:
    """A message as it reads now, a person's or the bot's. The server keeps it up to date."""

    id: str
    channel: str
    """For a message in a thread, the channel that holds the thread."""
    user: str
    text: str
    thread: str | None = None
    """The id of its thread's first message. None at the top level."""
    from_bot: bool = False
    """From the bot under test."""
    edits: list = field(default_factory=list)
    """Its earlier texts, oldest first."""
    buttons: list = field(default_factory=list)
    """What each button means: "up", "source" and the other values of `Sign`."""
    files: dict = field(default_factory=dict)
    """Name to bytes."""
    reactions: dict = field(default_factory=dict)
    """Emoji, as a character, to the list of those who added it."""
    deleted: bool = False
    raw: dict = field(default_factory=dict, repr=False)
    """The server's own notes."""


@dataclass(slots=True)
class Fault:
    status: int | str
    on: str | None
    times: float
    after: bool
    channel: str | None
    retry_after: float


class ChatServer(ABC):
    name: str
    place: str
    """The workspace or server, as the settings name it: `slack:T0ACME`."""
    bot: str
    user: str
    """Who speaks unless a test names someone else."""
    channel: str
    """A public channel that the bot is in."""

    def __init__(self, rate_limits=False):
        self.rate_limits = rate_limits
        """Whether the service's own limits apply. May be switched at any time."""
        self.revoked = False
        """Whether the bot's token is refused."""
        self.deaf = False
        """Whether events are lost, on sockets that still look alive."""
        self.missing = set()
        """The scopes or permissions that the bot lacks, by the platform's names."""
        self.pings = []
        """Everyone whom the bot really notified: a user's or group's id, or "everyone"."""
        self.unfurls = []
        """The addresses in the bot's messages that the platform would have fetched."""
        self.whispers = []
        """What the bot showed to one person alone after `/ask`, as (user, text)."""
        self.working = {}
        """Where the bot's indicator shows, as (channel, thread), and when it lapses."""
        self.mistakes = []
        """Requests that were refused as malformed. Leaving the block with any fails the test."""
        self.calls = Counter()
        """How often each call was made, by the platform's name for it."""
        self.behind = 0
        """The seconds by which this server's clock is behind, as when the host's is fast."""
        self._faults = []
        self._buckets = {}
        self._posts = defaultdict(list)
        self._replies = defaultdict(list)

    async def __aenter__(self):
        app = web.Application(client_max_size=64 * 2**20)
        app.add_routes(self.routes())
        app.on_response_prepare.append(self._date)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, kind, error, traceback):
        await self.drop_sockets()
        await self._runner.cleanup()
        assert kind or not self.mistakes, self.mistakes

    def now(self):
        return time.time() - self.behind

    def set_clock_back(self, seconds):
        """Make the host's clock fast by comparison. Do it before anything is said."""
        self.behind = seconds

    @contextlib.contextmanager
    def days_ago(self, days):
        """Date back what is said in the block. Tell the past in order, and before the present."""
        self.set_clock_back(days * 86400)
        yield
        self.behind = 0

    async def _date(self, request, response):
        response.headers["Date"] = email.utils.formatdate(self.now(), usegmt=True)

    def qualified(self, identifier):
        return f"{self.name}:{identifier}"

    async def connected(self):
        await eventually(lambda: self.listening, seconds=120)

    def replies(self, said):
        """The bot's undeleted messages that answer `said`, oldest first.

        In a thread, those after it: a root has all of its thread's, a follow-up only the later
        ones. At the top level (a direct message, `/ask`), the later ones there as well.
        """
        found = []
        for conversation, start in said.raw["answered_in"]:
            found += self._replies.get(conversation, [])[start:]
        return [reply for reply in found if not reply.deleted]

    def posts(self, channel=None):
        """The bot's undeleted messages in a channel and its threads, oldest first."""
        return [post for post in self._posts[channel or self.channel] if not post.deleted]

    def fail(self, status, on=None, *, times=1, after=False, channel=None, retry_after=1):
        """Make the next calls fail. `times=math.inf` lasts until `heal`.

        `status` is 429, a 5xx, "drop" (the connection breaks) or one of the platform's error codes.
        `on` is "post", "edit", "delete", "react", "history", "upload", "download", "person",
        "channel", "connect", "working", the platform's own name for a call, or None for any.
        With `after`, the call takes effect first.
        """
        self._faults.append(Fault(status, on, times, after, channel, retry_after))

    def heal(self):
        self._faults.clear()

    # For the two servers.

    def record(self, said, top_level=False):
        """Index a new message. `top_level` if answers to it may stand outside any thread."""
        if said.from_bot:
            self.working.pop((said.channel, said.thread), None)
            self._posts[said.channel].append(said)
            self._replies[said.channel, said.thread].append(said)
        conversations = [(said.channel, said.thread or said.id)]
        if top_level and not said.thread:
            conversations.append((said.channel, None))
        said.raw["answered_in"] = [(c, len(self._replies.get(c, ()))) for c in conversations]
        return said

    def take_fault(self, names, channel=None):
        """The fault, if any, for a call that goes by these names."""
        for fault in self._faults:
            if fault.on in (None, *names) and fault.channel in (None, channel):
                fault.times -= 1
                if fault.times <= 0:
                    self._faults.remove(fault)
                return fault
        return None

    def wait_for_turn(self, bucket, burst, per_second):
        """Zero if a rate limit allows one more call now, or else the seconds until it does."""
        if not self.rate_limits:
            return 0
        now = time.monotonic()
        left, then = self._buckets.get(bucket, (math.inf, now))
        left = min(burst, left + (now - then) * per_second)
        self._buckets[bucket] = (left - 1 if left >= 1 else left, now)
        return 0 if left >= 1 else (1 - left) / per_second

    # What each server provides.

    @abstractmethod
    def routes(self): ...

    @property
    @abstractmethod
    def env(self):
        """The environment variables that point the product at this server."""

    @property
    @abstractmethod
    def listening(self):
        """Whether an event would reach the bot now."""

    @property
    @abstractmethod
    def unacknowledged(self):
        """How many events, clicks and commands await the bot's acknowledgement."""

    @abstractmethod
    def add_user(self, name, guest=False, groups=(), bot=False):
        """Returns their id. `groups` come from `add_group`. On Discord a guest is in no server."""

    @abstractmethod
    def add_group(self, name):
        """A user group or role. Returns it as the settings name it: `slack:S0OPS`."""

    @abstractmethod
    def add_channel(self, name, private=False, shared=False, joined=True):
        """Returns its id. The bot can read and post there if it has `joined`."""

    @abstractmethod
    async def say(self, text, user=None, channel=None, thread=None, mention=True, files=None):
        """`thread` is any `Said` in the thread, or its root. `files` maps names to bytes."""

    @abstractmethod
    async def forward(self, forwarded, text="", files=None, **how):
        """Forward another's words and files, with a `text` of one's own. `how` is as for `say`."""

    @abstractmethod
    async def alert(self, title, details):
        """A workflow's or webhook's post, whose words are not in its plain text."""

    @abstractmethod
    async def dm(self, text, user=None, files=None): ...

    @abstractmethod
    async def slash(self, text, user=None, channel=None):
        """`/ask`. The `Said` stands in no channel, but has `replies`."""

    @abstractmethod
    async def refer(self, said, user=None):
        """Put a message to the bot from its menu."""

    @abstractmethod
    def add_member(self, channel, user):
        """Let someone into a private channel."""

    @abstractmethod
    async def edit(self, said, text):
        """A mention of the bot is kept."""

    @abstractmethod
    async def preview(self, said):
        """A link's preview arrives, which the platform reports as a change."""

    @abstractmethod
    async def delete(self, said): ...

    @abstractmethod
    async def react(self, said, emoji, user=None):
        """`emoji` is a character, such as "✅" or "👍🏽"."""

    @abstractmethod
    async def unreact(self, said, emoji, user=None): ...

    @abstractmethod
    async def click(self, said, button, user=None):
        """`button` is one of `said.buttons`."""

    @abstractmethod
    async def drop_sockets(self):
        """Break every connection without a goodbye."""

    @abstractmethod
    async def redeliver(self, last=10):
        """Send the last events again, acknowledged or not."""
