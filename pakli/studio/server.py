"""Serves the page on this machine alone, until Ctrl-C."""

import asyncio
import secrets
import socket
import tempfile
import webbrowser
from pathlib import Path

import uvicorn
from fastapi import FastAPI, HTTPException
from fastapi.responses import FileResponse
from nicegui import app, ui

from pakli.studio.guard import HOSTS, Guard
from pakli.studio.messages import Openable
from pakli.studio.page.layout import ICON, draw_choice, draw_studio
from pakli.studio.process import Worker
from pakli.studio.session import Session

RECONNECT_SECONDS = 30  # for which a tab that has lost touch keeps its place


def _application(session: Session, secret: str) -> Guard:
    @ui.page("/")
    async def studio() -> None:
        draw_studio(session, session.studio) if session.studio else await draw_choice(session)

    @ui.page("/games")
    async def games() -> None:
        await draw_choice(session)

    @app.get("/files/{number}/{name}")
    def exported(number: int) -> FileResponse:
        if number not in range(len(session.exported)) or not session.exported[number].is_file():
            raise HTTPException(404)
        return FileResponse(session.exported[number], headers={"Cache-Control": "no-store"})

    outer = FastAPI(openapi_url=None)
    ui.run_with(
        outer,
        title="Pakli studio",
        favicon=ICON,
        dark=None,
        language="en-US",
        mount_path=f"/{secret}",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=RECONNECT_SECONDS,
        message_history_length=100,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return Guard(outer, secret)


async def _serve(session: Session, name: str | None, opens_browser: bool) -> None:
    if name:
        await session.open(Openable(name, is_given=True))
    secret = secrets.token_urlsafe(18)
    config = uvicorn.Config(_application(session, secret), log_level="critical", timeout_graceful_shutdown=1)
    with socket.create_server((HOSTS[0], 0)) as listener:
        address = f"http://{HOSTS[0]}:{listener.getsockname()[1]}/{secret}/"
        print(f"The studio is at {address}\nPress Ctrl-C to stop it.", flush=True)
        if opens_browser:
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, address)
        await uvicorn.Server(config).serve([listener])


def serve(name: str | None, opens_browser: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="pakli-studio-", ignore_cleanup_errors=True) as scratch:
        worker = Worker(Path(scratch))
        try:
            asyncio.run(_serve(Session(worker), name, opens_browser))
        finally:
            worker.stop()
