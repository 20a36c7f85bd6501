"""Fuzzes one target with atheris, which must be installed: python -m tests.service.fuzz frames -max_total_time=180"""

import sys

import structlog

from tests.fuzzing import fuzz, instrumented

with instrumented("roboscout", "yaml"):
    from tests.service.fuzz_targets import TARGETS
    from tests.service.fuzz_teach import TEACH

if __name__ == "__main__":
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    name, *flags = sys.argv[1:]
    fuzz(*(TARGETS | {"teach": TEACH})[name], flags)
