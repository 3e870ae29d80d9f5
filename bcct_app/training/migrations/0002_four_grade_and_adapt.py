from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="cell",
            name="method",
            field=models.CharField(
                choices=[
                    ("osvm", "oSVM"),
                    ("automatic", "Automatic"),
                    ("csvme", "CSVME"),
                    ("fixed-margin", "Fixed margin"),
                    ("herbrich", "Herbrich"),
                    ("multiclass", "Multiclass"),
                    ("pairwise", "Pairwise"),
                    ("four-grade", "Four-grade oSVM"),
                    ("adapt", "Adapted"),
                ],
                max_length=20,
            ),
        ),
    ]
