"""What Threadlore offers over MCP, and to whom. The protocol itself is in `adapters.mcp`."""
