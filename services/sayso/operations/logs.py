"""Where a command's log lines go."""

import sys

import structlog


def log_to_stderr() -> None:
    """Standard output is the command's result, which a program may be reading."""
    structlog.configure(logger_factory=lambda *_: structlog.PrintLogger(sys.stderr))
