"""The one exception that the commands show as a plain line."""


class InputError(Exception):
    """Something the user can put right; the message names the cause."""
