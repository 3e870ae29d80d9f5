from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_photographs_scope"),
    ]

    operations = [
        migrations.AddField(
            model_name="apikey",
            name="centres",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="invitation",
            name="centres",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="user",
            name="centres",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
