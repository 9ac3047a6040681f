"""What tokens cost."""

import contextlib
import re
from dataclasses import dataclass
from functools import lru_cache

from pydantic import Field, NonNegativeFloat

from core.options import Options

# Models that genai-prices lacks, and a listed one with the same published prices.
PRICED_LIKE = {"claude-sonnet-5-6": "claude-sonnet-5-5"}
# An unknown model counts as one of the dearest, so that a cap still holds.
DEAREST = "claude-fable-5-1"
# A cloud wraps a model's name, as in `eu.anthropic.claude-x-v1:0` and `claude-x@20260101`.
PLAIN_NAME = re.compile(r"claude-[\w.-]+?(?=-v\d+(?::|$)|@|$)")
CACHE_WRITE_FACTOR = 1.25
CACHE_READ_FACTOR = 0.1


class Price(Options):
    """What one model costs, in US dollars for a million tokens."""

    model: str = Field(min_length=1)
    """As `query_model` or `index_model` names it."""
    input: NonNegativeFloat
    """Dollars for a million tokens of input."""
    output: NonNegativeFloat
    """Dollars for a million tokens of output."""
    cache_write: NonNegativeFloat | None = None
    """The same for input that is written to the cache. If left out, 1.25 times `input`."""
    cache_read: NonNegativeFloat | None = None
    """The same for input that is read from the cache. If left out, a tenth of `input`."""

    def of(self, usage: "Usage") -> float:
        write = self.input * CACHE_WRITE_FACTOR if self.cache_write is None else self.cache_write
        read = self.input * CACHE_READ_FACTOR if self.cache_read is None else self.cache_read
        fresh = usage.input * self.input + usage.output * self.output
        return (fresh + usage.cache_written * write + usage.cached * read) / 1e6


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens of one call, by the price that they are billed at."""

    input: int = 0
    """Input that was neither read from the cache nor written to it."""
    cache_written: int = 0
    cached: int = 0
    output: int = 0


def price(model: str, usage: Usage, own: tuple[Price, ...] = ()) -> float:
    """Return the cost in US dollars, by the operator's `own` prices or else by the table."""
    for entry in own:
        if entry.model == model:
            return entry.of(usage)
    return _from_table(_listed_as(model) or DEAREST, usage)


def has_price(model: str, own: tuple[Price, ...] = ()) -> bool:
    """Whether a model's price is known. If not, it is counted as one of the dearest."""
    return any(entry.model == model for entry in own) or _listed_as(model) is not None


@lru_cache(16)
def _listed_as(model: str) -> str | None:
    found = PLAIN_NAME.search(model)
    name = found[0] if found else model
    for listed in (name, PRICED_LIKE.get(name, name)):
        with contextlib.suppress(LookupError):
            _from_table(listed, Usage())
            return listed
    return None


@lru_cache(256)
def _from_table(model: str, usage: Usage) -> float:
    """Look the cost up in the table that ships with genai-prices. Raises LookupError."""
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_written + usage.cached,
        cache_write_tokens=usage.cache_written,
        cache_read_tokens=usage.cached,
        output_tokens=usage.output,
    )
    return float(genai_prices.calc_price(tokens, model, provider_id="anthropic").total_price)
