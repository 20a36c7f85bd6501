"""The teaching page's requests. Each but the page's own is a POST of JSON, which no form of another site can send."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

import msgspec
from aiohttp import web

from roboscout.behaviors.analysis.annotations import Annotations
from roboscout.errors import InputError, describe
from roboscout.service.teaching.label_folder import Conflict
from roboscout.service.teaching.teacher import Teacher
from roboscout.service.viewer.local_site import local_application, response, serving


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    recording: Annotated[int, msgspec.Meta(ge=0)] = 0
    folder: str | None = None
    behavior: Annotated[str, msgspec.Meta(max_length=256)] = ""
    remove: Annotations = Annotations([], [], [])
    add: Annotations = Annotations([], [], [])
    anyway: bool = False


def serve(listener: socket.socket, teacher: Teacher) -> None:
    """Returns on SIGINT, SIGTERM or SIGHUP."""

    async def run() -> None:
        async with serving(listener, application(teacher)) as stop:
            await stop.wait()

    asyncio.run(run())


def application(teacher: Teacher) -> web.Application:
    pages = {str(number): one.page for number, one in enumerate(teacher.recordings)}

    async def send_page(request: web.Request) -> web.Response:
        if (number := request.query.get("recording", "0")) not in pages:
            raise web.HTTPFound("/")
        return response(pages[number], "text/html")

    async def state(asked: _Request) -> dict[str, Any]:
        return teacher.state(asked.recording, asked.behavior)

    async def change(asked: _Request) -> dict[str, Any]:
        teacher.change(asked.recording, asked.remove, asked.add)
        return await state(asked)

    async def write(asked: _Request) -> dict[str, Any]:
        return {"said": await teacher.write(asked.behavior, asked.anyway)}

    def route(act: Callable[[_Request], Awaitable[dict[str, Any]]]) -> web.RouteDef:
        async def handle(request: web.Request) -> web.Response:
            if request.content_type != "application/json":
                raise web.HTTPUnsupportedMediaType
            try:
                asked = _decode(await request.read())
                if asked.recording >= len(pages):
                    raise InputError("There is no such recording. Reload the page.")
                # teach may have been started again with other recordings, under a page that stayed open.
                if asked.folder not in (None, teacher.recordings[asked.recording].folder.name):
                    raise Conflict("teach now has another recording here. Reload the page.")
                return response(msgspec.json.encode(await act(asked)), "application/json")
            except (InputError, OSError) as error:
                said = describe(error).encode(errors="replace")
                return response(said, "text/plain", 409 if isinstance(error, Conflict) else 400)

        return web.post(f"/{act.__name__}", handle)

    return local_application([web.get("/", send_page), *map(route, (state, change, write))])


def _decode(body: bytes) -> _Request:
    try:
        return msgspec.json.decode(body, type=_Request)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise InputError(f"not a request of the teaching page: {error!s:.200}") from None
