"""The floor for a Small Size log: parse each record and read each position. python bare_protobuf.py FILE.log.gz"""

import gzip
import runpy
import struct
import sys
from pathlib import Path

# By path, because importing the package would charge the floor for numba.
SCHEMAS = runpy.run_path(str(Path(__file__).parent.parent / "roboscout" / "service" / "ssl" / "schemas.py"))


def read_positions(path):
    vision, referee = SCHEMAS["Vision"], SCHEMAS["Referee"]
    total = 0.0
    with gzip.open(path) as file:
        file.read(16)
        while header := file.read(16):
            _, kind, size = struct.unpack(">qii", header)
            payload = file.read(size)
            if kind == 3:
                referee.FromString(payload)
            elif kind == 4:
                detection = vision.FromString(payload).detection
                for objects in (detection.balls, detection.blue, detection.yellow):
                    for seen in objects:
                        total += seen.x + seen.y
    return total


if __name__ == "__main__":
    read_positions(sys.argv[1])
