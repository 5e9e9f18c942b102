"""Getting Django and its database ready, from a command that began without them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from activefusion import home
from activefusion_solver.public import InputError

_MIGRATION_LOCK = 0xAF


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "activefusion.settings"
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        message = f"The server's settings cannot be used: {error}."
        raise InputError("bad_settings", message) from None


def prepare() -> None:
    """Set Django up and bring the database to this version's tables."""
    set_up_django()
    try:
        with _alone():
            executor = MigrationExecutor(connection)
            refuse_newer(executor.loader, describe_database())
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        message = f"Cannot use {describe_database()}: {error}"
        raise InputError("no_database", message) from None


def describe_database() -> str:
    """Name the database for a message, without its password."""
    return f"the database '{connection.settings_dict['NAME']}'"


def refuse_newer(loader: MigrationLoader, subject: str) -> None:
    """Keep this version from writing to tables whose meaning it does not know."""
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        message = f"A newer ActiveFusion, or another program, wrote {subject}."
        raise InputError("newer_data", f"{message} Upgrade this one, or name other data.")


@contextmanager
def _alone() -> Iterator[None]:
    """Keep processes that start together, on any machine, from migrating at once."""
    if connection.vendor != "postgresql":
        with home.folder_lock():
            yield
        return
    try:
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        yield
    finally:
        connection.close()
