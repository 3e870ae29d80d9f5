from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("patients", "0004_fill_identifiers_and_judgements"),
    ]

    operations = [
        migrations.AddField(
            model_name="assessment",
            name="scar_de",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="assessment",
            name="skin_a",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="assessment",
            name="skin_b",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="assessment",
            name="skin_de",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="assessment",
            name="skin_l",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("skin_l__range", (0, 100))), name="skin_l_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("skin_a__range", (0, 100))), name="skin_a_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("skin_b__range", (0, 100))), name="skin_b_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("skin_de__range", (0, 100))), name="skin_de_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("scar_de__range", (0, 100))), name="scar_de_in_range"
            ),
        ),
    ]
