from django.db import migrations

from bcct_app.core.triggers import forbid


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]
    operations = [forbid("audit_event", "UPDATE", "DELETE"), forbid("audit_detail", "UPDATE")]
