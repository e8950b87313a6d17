"""Why the gateway turns a client away, in words for the user. The cause goes only to the log."""

NOT_SIGNED_IN = "The assistant could not confirm who you are. Try signing in again."
WRONG_PAGE = "The assistant is not set up for this page."
UNAVAILABLE = "The assistant is unavailable for a moment."
UNREADABLE = "This conversation cannot be read at the moment."
TOO_SLOW = "The connection is too slow."
TOO_FAST = "Too much was sent at once. Wait a moment."

OVER_FRAME_LIMIT = "The user is over SAYSO_FRAMES_PER_MINUTE."
"""The cause of `TOO_FAST`."""


def unknown_origin(origin: str | None) -> str:
    """The cause of `WRONG_PAGE`."""
    return f"The origin {str(origin)[:200]} is not in SAYSO_ALLOWED_ORIGINS."
