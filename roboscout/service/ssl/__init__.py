"""The RoboCup Small Size League's vision, tracker and referee, live or from a log."""

from roboscout.service.ssl.feed import SslFeed

__all__ = ["SslFeed"]
