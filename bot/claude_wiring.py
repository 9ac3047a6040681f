"""Makes the Claude client from a set-up. The SDK is loaded only by the first call."""

from bot.config.settings import Settings
from bot.config.variables import reveal
from bot.setup import Setup
from core.llm.claude import Claude
from core.llm.ledger import Ledger
from core.store.database import Database


def make_claude(setup: Setup, db: Database) -> Claude:
    """Make the Claude client, with a ledger that enforces the budgets in the settings."""
    settings, environment = setup.settings, setup.environment
    return Claude(
        reveal(environment.anthropic_api_key),
        environment.anthropic_base_url,
        settings.query_model,
        settings.index_model,
        Ledger(db, settings.budget, settings.questions_per_hour, _caps(settings)),
        provider=environment.claude_provider,
    )


def apply_budgets(ledger: Ledger, settings: Settings) -> None:
    ledger.set_limits(settings.budget, settings.questions_per_hour, _caps(settings))


def _caps(settings: Settings) -> dict[str, float]:
    return {s.place: s.daily_usd for s in settings.served if s.daily_usd is not None}
