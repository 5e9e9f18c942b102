"""The `user` command."""

from typing import Annotated, Literal

import typer

from activefusion.serving import startup


def user(
    action: Annotated[Literal["reset", "disable", "enable"], typer.Argument(help="What to do.")],
    name: Annotated[str, typer.Argument(help="The username; the first user is 'owner'.")],
) -> None:
    """Reset a user's password, or shut a user out.

    `reset` forgets the password and prints a one-time login link, from which to set a new one.
    `disable` closes the user's logins, tokens and links but keeps the models; `enable` undoes it.
    """
    startup.prepare()
    from activefusion.accounts import services

    account = services.known_user(name)
    if action == "reset":
        link = services.reset_password(account)
        if link.startswith("/"):
            advice = "Open this after the server's address, such as http://127.0.0.1:8000"
            typer.echo(advice, err=True)
        typer.echo(link)
    else:
        account.is_active = action == "enable"
        account.save(update_fields=["is_active"])
        typer.echo(f"{account.username} is {action}d.")
