"""Record which shares of another person's collection a model's owner has agreed to."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial"), ("sharing", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("editor", "Editor")], max_length=6
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        "library.storedmodel", models.CASCADE, related_name="consents"
                    ),
                ),
                ("share", models.ForeignKey("sharing.share", models.CASCADE, related_name="+")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("model", "share"), name="consent_once")
                ]
            },
        ),
    ]
