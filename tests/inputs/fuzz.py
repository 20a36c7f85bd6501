"""Fuzzes one reader with atheris, which must be installed: python -m tests.inputs.fuzz a.csv -max_total_time=120"""

import sys
from importlib import import_module

from tests.fuzzing import fuzz, instrumented

_READERS = ("csv_frames", "csv_wide", "jsonl", "match_folder", "mcap_file", "sim2d", "ssl_log")

with instrumented("roboscout.service", "mcap"):
    for module in (*(f"recordings.{name}" for name in _READERS), "ros.frames"):
        import_module(f"roboscout.service.{module}")

from tests.inputs.test_properties import SEEDS, check_file  # noqa: E402

if __name__ == "__main__":
    name, *flags = sys.argv[1:]
    fuzz(lambda folder, data: check_file(folder / name, data), [SEEDS[name]], flags)
