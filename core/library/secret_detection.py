"""Recognises files that are plainly credentials. A page about passwords is not one."""

import re
from collections.abc import Iterable

PASSWORDS = "pass(?:words|codes)|passw(?:oe|ö)rter|kennwörter|zugangsdaten|contraseñas|пароли"
FILLER = (
    r"(?:[\W_\d]|my|our|all|the|old|new|copy|of|team|shared|company|office|admin|master|it|and"
    r"|user(?:name)?s?|wi-?fi|servers?|prod(?:uction)?|aws|chrome|edge|list|export|backup|final)*"
)
DATA = r"\.(?:txt|csv|tsv|xlsx?|ods|json|ya?ml|toml|ini|xml)"
NAMES = {
    "a private key": r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?"
    r"|.*\.(?:pem|ppk|p8|p12|pfx|jks|keystore)",
    "an environment file": r"\.envrc|\.env(?:\.(?!example|sample|template).*)?|.*\.env",
    "a password vault": r".*\.(?:kdbx?|1pux|1pif|psafe3|keychain(?:-db)?)"
    r"|(?:bitwarden|lastpass|1password|dashlane|keepass).?export.*",
    "a password list": rf"{FILLER}(?:{PASSWORDS}|password.?list){FILLER}(?:\.\w+)?"
    rf"|{FILLER}(?:password|logins){FILLER}{DATA}",
    "a file of secrets": r"\.(?:netrc|pgpass|htpasswd|npmrc|pypirc|git-credentials)|credentials"
    rf"|{FILLER}(?:credentials|secrets|api.?keys|(?:recovery|backup).?codes){FILLER}{DATA}"
    r"|client_secret.*\.json|.*\.tfstate(?:\.backup)?",
}
NAME = re.compile("|".join(f"({pattern})" for pattern in NAMES.values()))

PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----.{0,200}?[A-Za-z0-9+/]{40}|PuTTY-User-Key-File-\d: ", re.DOTALL
)
# One pattern each, since a pattern that starts with fixed letters is found many times faster.
TOKENS = [
    re.compile(pattern)
    for pattern in (
        r"sk-(?:ant|proj)-[\w-]{40,}",
        r"xox[bp]-\d{8,}-[\w-]{24,}",
        r"ghp_\w{36}",
        r"github_pat_\w{60,}",
        r"sk_live_\w{24,}",
        r"AKIA[A-Z0-9]{16}(?s:.{1,80}?)[A-Za-z0-9+/]{40}",
    )
]
PLACEHOLDER = re.compile(r"example|x{4}|\*{3}|your|change.?me|^[<$\[{(]", re.IGNORECASE)
PASSWORD = r"pass(?:word|wort|code|phrase)|passwd|pwd|kennwort|mot de passe|contraseña|пароль|密码"
COLUMN = re.compile(rf"(?:\w+[ _])?(?:{PASSWORD})(?: \(hidden column\))?", re.IGNORECASE)
ASSIGNED = re.compile(
    rf"(?:{PASSWORD}|secret|token|(?:api|secret|access)[ _]?key)[\"']?\s?[:=]\s?[\"']?(\S+)",
    re.IGNORECASE,
)
SHORT = 400
"""A list of passwords shows what it is within this many lines."""


def credential_by_name(name: str) -> str | None:
    """Says why a file's name shows it to be a credential, or returns None."""
    match = NAME.fullmatch(name.lower())
    if match is None or match.lastindex is None:
        return None
    kind = list(NAMES)[match.lastindex - 1]
    return f"named like {kind}"


def credential_by_text(text: str) -> str | None:
    """Says why a file's text shows it to be a credential, or returns None."""
    if ("PRIVATE KEY" in text or "PuTTY" in text) and PRIVATE_KEY.search(text):
        return "holds a private key"
    if any(not PLACEHOLDER.search(found) for token in TOKENS for found in token.findall(text)):
        return "holds an access token"
    lines = [line[:500] for line in text.split("\n", SHORT)[:SHORT] if line.strip()]
    settings = (line for line in lines if ":" in line or "=" in line)
    assignments = [line for line in settings if any(map(_is_secret, ASSIGNED.findall(line)))]
    cells = [cell for cell in _password_cells(lines) if _is_secret(cell)]
    if len(assignments) >= max(2, len(lines) / 8) or len(cells) >= 2:
        return "holds a list of passwords"
    return None


def _password_cells(lines: list[str]) -> Iterable[str]:
    """Yields the table cells that stand under a heading such as "Password"."""
    column = None
    for line in lines:
        cells = line.split(" | ")
        if len(cells) == 1:
            column = None
        elif column is None:
            column = next((i for i, cell in enumerate(cells) if COLUMN.fullmatch(cell)), None)
        elif column < len(cells):
            yield cells[column]


def _is_secret(value: str) -> bool:
    """Tells whether a value looks like a real secret.

    It must be one word, and neither an ordinary one such as `required`, nor code, nor a
    placeholder.
    """
    value = value.strip("\"',;.")
    ordinary = re.fullmatch(
        r"[^\W\d_]{1,14}(?:[-/_.][^\W\d_]{1,14})?|\d+[-+]\w+|[\w.]+[(\[].*", value
    )
    return len(value) >= 6 and " " not in value and not ordinary and not PLACEHOLDER.search(value)
