"""Whoever could open a model through a collection before consents were recorded still can."""

from typing import Any

from django.db import migrations, models


def keep_present_access(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    consent = apps.get_model("library", "Consent")
    shares = apps.get_model("sharing", "Share").objects.using(database)
    filed = apps.get_model("library", "StoredModel").objects.using(database)
    filed = filed.exclude(collection=None).exclude(owner=models.F("collection__owner"))
    consent.objects.using(database).bulk_create(
        consent(model_id=model, share_id=share.pk, role=share.role)
        for model, collection in list(filed.values_list("pk", "collection"))
        for share in shares.filter(thing=collection)
    )


class Migration(migrations.Migration):
    dependencies = [("library", "0002_consent")]

    operations = [migrations.RunPython(keep_present_access, migrations.RunPython.noop)]
