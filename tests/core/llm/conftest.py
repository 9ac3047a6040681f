from tests.servers.claude_fixtures import claude, claude_server, ledger

__all__ = ["claude", "claude_server", "ledger"]
