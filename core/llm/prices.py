"""What tokens cost."""

from dataclasses import dataclass
from functools import lru_cache

# Models that genai-prices lacks, and a listed one with the same published prices.
PRICED_LIKE = {"claude-sonnet-5-6": "claude-sonnet-5-5"}
# An unknown model counts as one of the dearest, so that a cap still holds.
DEAREST = "claude-fable-5-1"


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens of one call, by the price that they are billed at."""

    input: int = 0
    """Input that was neither read from the cache nor written to it."""
    cache_written: int = 0
    cached: int = 0
    output: int = 0


@lru_cache(256)
def price(model: str, usage: Usage) -> float:
    """Return the cost in US dollars, from the table that ships with genai-prices."""
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_written + usage.cached,
        cache_write_tokens=usage.cache_written,
        cache_read_tokens=usage.cached,
        output_tokens=usage.output,
    )
    try:
        cost = genai_prices.calc_price(tokens, model, provider_id="anthropic")
    except LookupError:
        like = PRICED_LIKE.get(model, DEAREST)
        cost = genai_prices.calc_price(tokens, like, provider_id="anthropic")
    return float(cost.total_price)
