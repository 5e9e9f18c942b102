"""The `serve` command."""

import os
import sys
import threading
import webbrowser
from typing import Annotated

import typer
from django.conf import settings

from activefusion.cli.worker import DEFAULT_WORKERS, WORKERS_HELP
from activefusion.program import program_name
from activefusion.serving import startup


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")] = 8000,
    workers: Annotated[
        int, typer.Option(min=0, max=256, help=f"{WORKERS_HELP} 0 starts none.")
    ] = DEFAULT_WORKERS,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Start the web application and its workers.

    Until the owner sets a password, each start prints a link that logs the owner in once.
    """
    startup.prepare()
    from activefusion.accounts.services import ensure_owner, login_path
    from activefusion.serving import web
    from activefusion.serving.supervisor import supervised_workers

    with web.listen(host, port) as listener, supervised_workers(workers):
        server, address = web.create_server(host, listener), web.address(listener)
        typer.echo(f"ActiveFusion is at {address}/ (Ctrl-C stops it).")
        page = settings.PUBLIC_URL or address
        if not (owner := ensure_owner()).has_usable_password():
            page += login_path(owner)
            typer.echo(f"This link logs you in, once: {page}")
        else:
            reset = f"{program_name()} user reset {owner.username}"
            typer.echo(f"Log in as '{owner.username}'. If you forgot the password, run: {reset}")
        if browser and _has_screen():
            # Some browsers keep this call waiting until they are closed.
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
        server.run()


def _has_screen() -> bool:
    """Without one, Python would start a text browser, which would use up the login link."""
    chosen = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return chosen or sys.platform != "linux"
