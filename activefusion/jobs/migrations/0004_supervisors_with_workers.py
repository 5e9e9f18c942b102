from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_memory_and_supervisors"),
    ]

    operations = [
        migrations.AddField(
            model_name="supervisor",
            name="has_workers",
            field=models.BooleanField(default=False),
        ),
    ]
