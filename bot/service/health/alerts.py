"""Tells the report channels of trouble that needs a person, at most daily for each subject."""

import datetime
import time
from collections.abc import Mapping

import structlog

from bot.service.health.checks import Problems
from core.chat.platform import Gone, Platform, PlatformError
from core.chat.platform_ids import is_group, platform_of
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Gate
from core.dispatch.announcements import report_addresses
from core.llm.claude import Claude
from core.llm.errors import ClaudeError, ClaudeUnavailable, OverBudget
from core.store.database import Database
from core.store.state import get_state, set_state

TOLD = "alerts.told"
DAY = 86400
NOTICE_DAYS = 60
FIXES = {
    "over_budget": "It starts again at midnight. The caps are in threadlore.toml.",
    "no_credit": "Replies are passages only until there is credit again.",
    "key_refused": "Replies are passages only. Set a new ANTHROPIC_API_KEY and restart.",
    "no_workspace": "Replies are passages only. Set it and restart.",
    "not_set_up": "Replies are passages only. `threadlore doctor --live` says what is missing.",
    "no_model": "Set query_model and index_model to current models and restart.",
}
NO_APPROVER = (
    "No approver is left, so nobody here can decide on cards or notes. "
    "Name someone under approvers in threadlore.toml."
)

log = structlog.get_logger()


class Alerts:
    """Collects trouble as it is noticed, and posts it."""

    def __init__(
        self,
        db: Database,
        claude: Claude,
        gate: Gate,
        platforms: Mapping[str, Platform],
        problems: Problems,
    ) -> None:
        self._db, self._claude, self._gate = db, claude, gate
        self._platforms, self._problems = platforms, problems
        self._noted: dict[str, str] = {}

    def on_trouble(self, error: ClaudeError) -> None:
        """Note an alert for a failed model call, if it is one that a person must mend."""
        if fix := FIXES.get(error.kind):
            cause = str(error)
            # Each cap is a subject of its own, and is spent anew each day.
            is_cap = isinstance(error, OverBudget)
            subject = f"{cause}, {_today()}" if is_cap else error.kind
            self._noted[subject] = f"{cause[0].upper()}{cause[1:]}. {fix}"

    async def check_models(self) -> None:
        """Note an alert for each configured model that is missing or near its retirement."""
        claude = self._claude
        if not claude.available:
            return
        for model in {claude.query_model, claude.index_model}:
            try:
                lifecycle, retires_on = await (await claude.connect()).lifecycle(model)
            except ClaudeUnavailable as error:
                self.on_trouble(error)
            else:
                if notice := retirement(lifecycle, retires_on):
                    self._noted[model] = f"The model {model} {notice}. {FIXES['no_model']}"

    async def check_approvers(self) -> None:
        approvers = self._gate.options.approvers
        if approvers and not any([await self._may_be_there(one) for one in approvers]):
            self._noted["approvers"] = NO_APPROVER

    async def tell(self) -> None:
        """Post what is new. What was posted is noted in the database, so restarts repeat none."""
        if not (due := self._noted | self._problems.current):
            return
        db, now = self._db, time.time()
        told = {s: at for s, at in (await get_state(db, TOLD, {})).items() if now - at < DAY}
        if new := {subject: text for subject, text in due.items() if subject not in told}:
            async with db.transaction() as tx:
                for subject, text in new.items():
                    post = Post(f"⚠️ {escape(text)}")
                    for address in report_addresses(self._gate.options, self._platforms):
                        key = PostKey(PostKind.ALERT, str(now), f"{subject}:{address.channel_id}")
                        await outbox.put(tx, key, address, post)
                await set_state(tx, TOLD, told | dict.fromkeys(new, now))
        for subject in due:
            self._noted.pop(subject, None)
        for subject, text in new.items():
            log.warning("alert", subject=subject, cause=text)

    async def _may_be_there(self, approver: str) -> bool:
        """Whether an approver may still exist. A group, or a failing platform, proves nothing."""
        platform = self._platforms.get(platform_of(approver))
        if platform is None or is_group(approver):
            return platform is not None or not self._platforms
        try:
            return bool((await platform.person(approver)).places)
        except PlatformError as error:
            return not isinstance(error, Gone)


async def forget_alert(db: Database, subject: str) -> None:
    """Have the next alert on a subject posted, however recent the last one is."""
    async with db.transaction() as tx:
        told = await get_state(tx, TOLD, {})
        if told.pop(subject, None):
            await set_state(tx, TOLD, told)


def retirement(lifecycle: str, retires_on: datetime.date | None) -> str | None:
    """Say that a model is retired or soon will be, or return None if it is neither."""
    is_near = retires_on and (retires_on - _today()).days <= NOTICE_DAYS
    if lifecycle == "retired":
        return "is retired"
    if lifecycle == "deprecated" or is_near:
        return f"retires on {retires_on}" if retires_on else "is deprecated"
    return None


def _today() -> datetime.date:
    return datetime.datetime.now().astimezone().date()
