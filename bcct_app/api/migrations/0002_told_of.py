from django.core.serializers.json import DjangoJSONEncoder
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("api", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="reply",
            name="told_of",
            field=models.JSONField(default=dict, encoder=DjangoJSONEncoder),
        ),
    ]
