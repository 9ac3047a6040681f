"""Reading and changing the access settings by name, for `threadlore config` and `init`."""
