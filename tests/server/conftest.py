"""Django inside the test process, on SQLite or on the PostgreSQL of TEST_DATABASE_URL."""

import atexit
import os
import shutil
import tempfile

import django
import pytest

from tests.served import POSTGRES

HOME = tempfile.mkdtemp(prefix="activefusion-")
atexit.register(shutil.rmtree, HOME, ignore_errors=True)
os.environ |= {
    "ACTIVEFUSION_HOME": HOME,
    "DATABASE_URL": POSTGRES,
    "CELERY_BROKER_URL": "",
    "DJANGO_SETTINGS_MODULE": "activefusion.settings",
}
django.setup()

from rest_framework.test import APIClient  # noqa: E402

from activefusion.accounts.models import ApiToken  # noqa: E402
from activefusion.accounts.services import create_user  # noqa: E402
from activefusion.jobs.models import Lane  # noqa: E402
from activefusion.jobs.worker import JobWorker  # noqa: E402


@pytest.fixture
def client_for(db, settings):
    """Make a user by name, and return a REST client with that `user`'s token."""
    settings.QUICK_JOB_WAIT = settings.ADVICE_WAIT = 0
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

    def make(username, password=None):
        client = APIClient()
        client.user = create_user(username, password)
        client.credentials(HTTP_AUTHORIZATION=f"Token {ApiToken.issue(client.user).secret}")
        return client

    return make


@pytest.fixture
def api(client_for):
    return client_for("ada")


@pytest.fixture
def other(client_for):
    """A second user, with whom nothing is shared yet."""
    return client_for("ben")


@pytest.fixture
def work(db):
    """Call it to run every queued job, with the workers' own code, in this process."""
    return JobWorker("test", Lane.BATCH).drain
