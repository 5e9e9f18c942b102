"""Documents and options that hold `true` for a number would be refused; give them the number."""

from typing import Any

from django.db import migrations
from django.db.models import Q, TextField
from django.db.models.functions import Cast
from pydantic_core import to_json

from activefusion.library.booleans import booleans_as_numbers

_DOCUMENTS = [("library.Revision", "document"), ("runs.Run", "document")]
_OPTIONS = [("jobs.Job", "options"), ("experiments.Experiment", "design")]


def convert(apps: Any, schema_editor: Any) -> None:
    for label, column in _DOCUMENTS + _OPTIONS:
        rows = apps.get_model(label)._base_manager.using(schema_editor.connection.alias)
        texts = rows.alias(text=Cast(column, TextField()))
        suspects = texts.filter(Q(text__contains="true") | Q(text__contains="false"))
        for key in list(suspects.values_list("pk", flat=True)):
            old = rows.values_list(column, flat=True).get(pk=key)
            # No option was a boolean, and an option's keys may be the names of nodes.
            is_options = (label, column) in _OPTIONS
            new = booleans_as_numbers(old, keep=()) if is_options else booleans_as_numbers(old)
            if to_json(new) != to_json(old):
                rows.filter(pk=key).update(**{column: new})


class Migration(migrations.Migration):
    dependencies = [(app, "0001_initial") for app in ("jobs", "library", "runs", "experiments")]
    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
