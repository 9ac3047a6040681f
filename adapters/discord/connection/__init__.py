"""The connection to Discord: the SDK's client, the gateway for events and REST for calls."""
