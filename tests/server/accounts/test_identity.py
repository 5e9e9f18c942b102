"""One name is one person on every database, and a request is never taken for someone else's."""

import gzip
import sqlite3
import sys
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher

from activefusion import program
from activefusion.accounts import services
from activefusion.home import DATABASE_FILE
from activefusion_solver.errors import InputError
from tests.served import POSTGRES, Client, Server
from tests.server.accounts.test_login import PASSWORD, Browser
from tests.server.samples import listed

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("twin", ["émile", "ÉMILE", "E\u0301mile"])
def test_an_accented_name_is_one_name_in_any_case(client_for, twin):
    emile = client_for("Émile", PASSWORD)
    with pytest.raises(InputError, match="is taken"):
        services.create_user(twin)
    assert Browser().log_in(twin).json()["username"] == "Émile"
    assert listed(emile, "/api/people/", "username", search=twin[:3]) == ["Émile"]


def test_a_request_for_one_user_is_refused_in_the_session_of_another(client_for, other):
    ada, browser = client_for("ada", PASSWORD), Browser()
    browser.log_in()
    assert browser.get("/api/models/", HTTP_X_EXPECTED_USER=str(ada.user.pk)).status_code == 200
    refused = browser.get("/api/models/", HTTP_X_EXPECTED_USER=str(other.user.pk))
    assert (refused.status_code, refused.json()["code"]) == (401, "other_user")


def test_the_login_page_learns_whether_a_start_prints_a_link(client_for):
    owner = services.ensure_owner()
    assert Browser().get("/api/auth/login/").json()["prints_link"]
    services.set_password(owner, PASSWORD)
    assert not Browser().get("/api/auth/login/").json()["prints_link"]
    assert Browser().get(services.reset_password(owner)).url == "/account"


def test_advice_names_the_command_where_make_run_installed_it(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "prefix", str(Path(program.__file__).parents[1] / ".venv"))
    assert Path(program.program_name()).parts[0] == ".venv"
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert program.program_name() == "activefusion"


def add_user(database, username):
    password = PBKDF2PasswordHasher().encode(f"of {username}", "salt", iterations=1)
    return database.execute(
        "INSERT INTO accounts_user (username, password, name, email, is_superuser, is_staff,"
        " is_active, date_joined) VALUES (?, ?, '', '', 0, 0, 1, '2027-01-01 00:00:00')",
        (username, password),
    ).lastrowid


def log_in(client, username, password):
    """Log in as the manual says, with the cookie `csrftoken` sent back as a header."""
    client.headers.pop("Authorization", None)
    client.get("/")
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client.post("/api/auth/login/", json={"username": username, "password": password})


def test_a_folder_with_twin_names_opens_whole_beside_another_server(tmp_path, served):
    file = tmp_path / DATABASE_FILE
    file.write_bytes(gzip.decompress((STORED / "0.1.0.sqlite3.gz").read_bytes()))
    with closing(sqlite3.connect(file)) as database, database:
        first, second = add_user(database, "Émile"), add_user(database, "émile")
        # The owner's model is filed in a collection of the first, who shared it with the second.
        [(collection,)] = database.execute("SELECT id FROM library_collection")
        [(model,)] = database.execute(
            "SELECT max(id) FROM library_storedmodel WHERE binned IS NULL"
        )
        database.execute("UPDATE library_collection SET owner_id = ?", (first,))
        database.execute("UPDATE library_storedmodel SET collection_id = ?", (collection,))
        database.execute(
            "INSERT INTO sharing_share (id, thing, user_id, role, created)"
            " VALUES (?, ?, ?, 'editor', '2027-01-01 00:00:00')",
            (uuid.uuid4().hex, collection, second),
        )
    with Server(tmp_path, workers=0) as server:
        if POSTGRES:
            server.stop()
            server.command("restore", file, "--replace")
            server.start()
        browser = Client(server.url, "")
        for typed, name in [("Émile", "Émile"), ("ÉMILE", "Émile"), ("émile", "émile")]:
            assert log_in(browser, typed, f"of {name}").json()["username"] == name
        assert browser.get(f"/api/models/{model}/").json()["role"] == "editor"

        # One cookie jar serves every port of a host.
        neighbour, browser.url = served.new_user(), served.url
        assert log_in(browser, neighbour.username, neighbour.password).ok
        browser.url = server.url
        assert browser.get("/api/me/").json()["username"] == "émile"
