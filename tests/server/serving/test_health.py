"""Health is 200 only while the server can do its work."""

import shutil
import socket
import subprocess
from types import SimpleNamespace

import pytest
from django.db import connection, transaction

from activefusion.jobs import health, queue
from tests.served import Client, Server, until


def test_a_database_that_takes_no_writes_is_unhealthy(client, db):
    queue.check_in("worker", "batch")
    sqlite = connection.vendor == "sqlite"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("PRAGMA query_only=ON" if sqlite else "SET LOCAL transaction_read_only=on")
        answer = client.get("/api/health/")
        if sqlite:
            connection.connection.execute("PRAGMA query_only=OFF")
        transaction.set_rollback(True)
    assert (answer.status_code, answer.json()["database"]) == (503, False)
    assert client.get("/api/health/").status_code == 200


def test_a_full_disk_is_unhealthy(db, monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("The disk is the database server's.")
    monkeypatch.setitem(connection.settings_dict, "NAME", __file__)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=4_096))
    assert "disk" in health.check().problem


@pytest.mark.skipif(not shutil.which("redis-server"), reason="Redis is not installed")
def test_health_follows_redis_down_and_up_again(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]

    def start_redis():
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)

    redis = start_redis()
    try:
        with Server(tmp_path, CELERY_BROKER_URL=f"redis://127.0.0.1:{port}/0") as server:
            anyone = Client(server.url, "")
            redis.terminate()
            redis.wait()
            answer = anyone.get("/api/health/")
            assert (answer.status_code, answer.json()["database"]) == (503, True)
            assert "broker" in answer.json()["problem"]
            redis = start_redis()
            until(lambda: anyone.get("/api/health/").ok)
    finally:
        redis.terminate()
        redis.wait()
