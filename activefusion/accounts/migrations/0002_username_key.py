"""Compare usernames in Python, since SQLite's LOWER knows only unaccented letters."""

import unicodedata
from typing import Any

from django.db import migrations, models


def fill_keys(apps: Any, schema_editor: Any) -> None:
    users = apps.get_model("accounts", "User").objects.using(schema_editor.connection.alias)
    taken = set()
    for pk, username in list(users.order_by("pk").values_list("pk", "username")):
        key = unicodedata.normalize("NFKC", username).casefold()
        # SQLite let in pairs such as Émile and émile. Both keep their names and their logins.
        # No username has a space, so the later one's key can clash with nothing.
        users.filter(pk=pk).update(username_key=f"{key} {pk}" if key in taken else key)
        taken.add(key)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("user", "username_in_any_case"),
        migrations.AddField(
            "user",
            "username_key",
            models.TextField(default="", editable=False),
            preserve_default=False,
        ),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
        migrations.AddConstraint(
            "user", models.UniqueConstraint(fields=["username_key"], name="username_once")
        ),
    ]
