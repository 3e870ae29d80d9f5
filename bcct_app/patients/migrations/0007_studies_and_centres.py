import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("patients", "0006_own_variables"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="term",
            options={
                "ordering": ["kind", "key"],
                "verbose_name": "list entry",
                "verbose_name_plural": "surgeons, studies, centres and other lists",
            },
        ),
        migrations.AddField(
            model_name="patient",
            name="centre",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="patients.term",
            ),
        ),
        migrations.AddField(
            model_name="patient",
            name="study",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="patients.term",
            ),
        ),
        migrations.AlterField(
            model_name="term",
            name="kind",
            field=models.CharField(
                choices=[
                    ("surgeon", "Surgeon"),
                    ("technique", "Technique"),
                    ("arm", "Trial arm"),
                    ("study", "Study"),
                    ("centre", "Centre"),
                    ("visit", "Visit label"),
                ],
                max_length=10,
                verbose_name="list",
            ),
        ),
    ]
