"""What must hold for any requests to the teaching server, which runs in this process, on loopback."""

import asyncio
import atexit
import json
from contextlib import ExitStack
from functools import cache

from aiohttp import ClientSession
from aiohttp.test_utils import TestServer

from roboscout.behaviors.analysis.annotations import Annotations, moment_of
from roboscout.config.recognition import RecognitionSettings
from roboscout.service.batch import Job
from roboscout.service.recordings.match_folder import annotations_of, read_truth
from roboscout.service.teaching.opening import open_teacher
from roboscout.service.teaching.server import application
from tests.fitting.yard import Yard
from tests.service.fuzz_targets import SEPARATOR

_PATHS = {b"c": "/change", b"w": "/write"}
_OPEN = ExitStack()
atexit.register(_OPEN.close)


@cache
def _site(folder):
    yard = Yard(20, seed=1)
    yard.save(folder / "yard", frames=yard.frames(hz=10))
    teacher = _OPEN.enter_context(open_teacher([folder / "yard"], folder / "out", Job(RecognitionSettings()), []))

    async def connect():
        await (server := TestServer(application(teacher), host="127.0.0.1")).start_server()
        return ClientSession(server.make_url(""))

    loop = asyncio.new_event_loop()
    return loop, loop.run_until_complete(connect()), teacher.recordings[0].folder


async def _converse(client, requests):
    for request in requests:
        path, headers = _PATHS.get(request[:1], "/state"), {"Content-Type": "application/json"}
        async with client.post(path, data=request[1:], headers=headers) as reply:
            text = await reply.text()
        assert reply.status in (200, 400, 409), text
        assert reply.status != 200 or "The fit failed" not in str(json.loads(text).get("model"))


def _as_text(said):
    return [*map(moment_of, said.labels)], said.scored, [*map(moment_of, said.answers)]


def requests(folder, data):
    """Each is a letter for its path, and a body. It is done or refused, and the files then say what the page says."""
    loop, client, labels = _site(folder)
    labels.change(labels.annotations, Annotations([], [], []))
    loop.run_until_complete(_converse(client, data.split(SEPARATOR)))
    saved = annotations_of(labels.path, read_truth(labels.path), [], [], 0, 0)
    assert _as_text(saved) == _as_text(labels.annotations)


def _request(letter, **fields):
    return letter + json.dumps({"behavior": "wave", **fields}, separators=(",", ":")).encode()


_LABELS = [["wave", "blue", n % 2, 1.0 + 4 * n, 2.5 + 4 * n, None if n else 1, n == 3] for n in range(4)]
_ROWS = [_LABELS[:1], [["wave", "blue", 0, 9.5]], [["wave", "blue", 1, 7, 8, None, "no"]]]
_CONVERSATIONS = [
    [_request(b"c", add=_ROWS, recording=0, folder="yard"), _request(b"c", remove=_ROWS), _request(b"w", anyway=True)],
    [_request(b"c", add=[_LABELS, *_ROWS[1:]]), _request(b"s")],
]
TEACH = requests, [SEPARATOR.join(one) for one in _CONVERSATIONS]
