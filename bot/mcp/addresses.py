"""The address of the HTTP endpoint, and the names under which it answers."""

from bot.mcp.options import McpOptions

PATH = "/mcp"
ADDRESS_NOTE = "mcp.url"
LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def url_of(options: McpOptions, port: int) -> str:
    """Return the address at which this machine reaches the endpoint."""
    return f"http://{_own_name(options)}:{port}{PATH}"


def host_names(options: McpOptions) -> list[str]:
    """Return all that a request's Host or Origin may name. Any other may be a web page's doing."""
    return [*LOOPBACK, _own_name(options), *options.allowed_hosts]


def _own_name(options: McpOptions) -> str:
    host = EVERY_ADDRESS.get(options.host, options.host)
    return f"[{host}]" if ":" in host else host
