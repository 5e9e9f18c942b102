"""Keep the names of the authors in an imported collection apart from the accounts."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0003_keep_present_access"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="imported_author",
            field=models.CharField(
                blank=True,
                default="",
                help_text="The author that an imported collection named. It is no account of this server.",
                max_length=200,
            ),
        ),
    ]
