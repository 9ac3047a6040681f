"""The one error that the command line prints as it is."""


class UserError(Exception):
    """Something that the operator can put right. The message names the cause and the fix."""
