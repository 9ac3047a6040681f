"""Tells the report channels of trouble that needs a person, at most daily for each subject."""

import datetime
import time

import structlog

from bot.service.health.problems import Problems
from core.chat.platform import Gone, PlatformError
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_settings import is_group, platform_of
from core.dispatch.announcements import report_addresses
from core.dispatch.desk import Desk
from core.llm.errors import ClaudeError, ClaudeUnavailable, OverBudget
from core.store.state import get_state, set_state

TOLD = "alerts.told"
DAY = 86400
NOTICE_DAYS = 60
FIXES = {
    "over_budget": "It starts again at midnight. The caps are in threadlore.toml.",
    "no_credit": "Replies are passages only until there is credit again.",
    "key_refused": "Replies are passages only. Set a new ANTHROPIC_API_KEY and restart.",
    "no_model": "Set query_model and index_model to current models and restart.",
}
NO_APPROVER = (
    "No approver is left, so nobody here can decide on cards or notes. "
    "Name someone under approvers in threadlore.toml and restart."
)

log = structlog.get_logger()


class Alerts:
    def __init__(self, desk: Desk, problems: Problems) -> None:
        self._desk, self._problems = desk, problems
        self._noted: dict[str, str] = {}

    def on_trouble(self, error: ClaudeError) -> None:
        if fix := FIXES.get(error.kind):
            cause = str(error)
            # Each cap is a subject of its own, and is spent anew each day.
            is_cap = isinstance(error, OverBudget)
            subject = f"{cause}, {_today()}" if is_cap else error.kind
            self._noted[subject] = f"{cause[0].upper()}{cause[1:]}. {fix}"

    async def check_models(self) -> None:
        claude = self._desk.claude
        for model in {claude.query_model, claude.index_model} if claude.available else ():
            try:
                lifecycle, retires_on = await (await claude.connect()).lifecycle(model)
            except ClaudeUnavailable as error:
                self.on_trouble(error)
            else:
                if notice := retirement(lifecycle, retires_on):
                    self._noted[model] = f"The model {model} {notice}. {FIXES['no_model']}"

    async def check_approvers(self) -> None:
        approvers = self._desk.gate.options.approvers
        if approvers and not any([await self._may_be_there(one) for one in approvers]):
            self._noted["approvers"] = NO_APPROVER

    async def tell(self) -> None:
        """The day is counted in the database, so a restart repeats nothing."""
        if not (due := self._noted | self._problems.current):
            return
        db, now = self._desk.db, time.time()
        told = {s: at for s, at in (await get_state(db, TOLD, {})).items() if now - at < DAY}
        if new := {subject: text for subject, text in due.items() if subject not in told}:
            async with db.transaction() as tx:
                for subject, text in new.items():
                    post = Post(f"⚠️ {escape(text)}")
                    for address in report_addresses(self._desk):
                        key = PostKey(PostKind.ALERT, str(now), f"{subject}:{address.channel_id}")
                        await outbox.put(tx, key, address, post)
                await set_state(tx, TOLD, told | dict.fromkeys(new, now))
        for subject in due:
            self._noted.pop(subject, None)
        for subject, text in new.items():
            log.warning("alert", subject=subject, cause=text)

    async def _may_be_there(self, approver: str) -> bool:
        """A group's members cannot be listed, and a platform that fails proves nothing."""
        platform = self._desk.platforms.get(platform_of(approver).removesuffix("-role"))
        if platform is None or is_group(approver):
            return platform is not None or not self._desk.platforms
        try:
            return bool((await platform.person(approver)).places)
        except PlatformError as error:
            return not isinstance(error, Gone)


def retirement(lifecycle: str, retires_on: datetime.date | None) -> str | None:
    """What to say of a model whose end is near."""
    is_near = retires_on and (retires_on - _today()).days <= NOTICE_DAYS
    if lifecycle == "retired":
        return "is retired"
    if lifecycle == "deprecated" or is_near:
        return f"retires on {retires_on}" if retires_on else "is deprecated"
    return None


def _today() -> datetime.date:
    return datetime.datetime.now().astimezone().date()
