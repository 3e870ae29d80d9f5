from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("exchange", "0006_reach_of_a_check"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="patients_to_correct",
            field=models.JSONField(default=list),
        ),
    ]
