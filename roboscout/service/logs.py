"""Where structlog writes."""

import sys

import structlog


def configure_logging() -> None:
    structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))
