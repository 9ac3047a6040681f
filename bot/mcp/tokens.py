"""The tokens of the clients that come over HTTP. Only a token's hash is stored.

They have a file of their own, which no backup holds and no restore replaces. So nothing can bring
back a token that was revoked.
"""

import datetime
import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock
from pydantic import BaseModel, TypeAdapter, ValidationError

from bot.errors import UserError
from bot.mcp.clients import LOCAL, Client
from core.store.home import Home, write_atomically

FILE = "mcp-tokens.json"
LOCK = "mcp-tokens.lock"
PREFIX = "tlmcp_"


class TokenRecord(BaseModel):
    """What is stored of one token."""

    client: Client
    sha256: str
    created: datetime.date


RECORDS = TypeAdapter(list[TokenRecord])


def load(home: Home) -> list[TokenRecord]:
    """Read the records of all valid tokens, or raise `UserError` if their file is damaged."""
    file = home.root / FILE
    try:
        return RECORDS.validate_json(file.read_bytes())
    except FileNotFoundError:
        return []
    except ValidationError:
        raise UserError(
            f"{file} is damaged, so no token works. Delete it, and create the tokens again."
        ) from None


def client_of(home: Home, token: str) -> Client | None:
    """Return the client that holds a token. The file is read each time, for revocations."""
    digest = _hash(token)
    return next((r.client for r in load(home) if secrets.compare_digest(r.sha256, digest)), None)


def create(home: Home, client: Client) -> str:
    """Make a token for a client, and return it. It cannot be had again."""
    if client.name == LOCAL:
        raise UserError(f'"{LOCAL}" is the name of the clients over stdio. Choose another.')
    token = PREFIX + secrets.token_urlsafe(32)
    today = datetime.datetime.now(datetime.UTC).astimezone().date()
    with _editing(home) as records:
        if any(record.client.name == client.name for record in records):
            raise UserError(f"{client.name} has a token. Revoke it first, or choose another name.")
        records.append(TokenRecord(client=client, sha256=_hash(token), created=today))
    return token


def revoke(home: Home, name: str) -> bool:
    """Delete a client's token. Returns whether it had one."""
    with _editing(home) as records:
        before = len(records)
        records[:] = [record for record in records if record.client.name != name]
        return len(records) < before


@contextmanager
def _editing(home: Home) -> Iterator[list[TokenRecord]]:
    """Yield the records to be changed in place. The lock keeps one edit from undoing another."""
    with FileLock(home.root / LOCK):
        records = load(home)
        yield records
        write_atomically(home.root / FILE, RECORDS.dump_json(records, indent=2))


def _hash(token: str) -> str:
    # A token is 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()
