"""The one exception that every interface shows as a plain line."""


class SynMotorError(Exception):
    """Something the user can put right; the message names the cause."""


def describe(error: SynMotorError | OSError) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)
