"""Discord, over the gateway and REST."""
