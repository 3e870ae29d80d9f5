import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("grading", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assessment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("revision", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, editable=False
                    ),
                ),
                ("operator", models.CharField(blank=True, max_length=100)),
                ("notes", models.TextField(blank=True)),
                ("landmarks", models.JSONField(blank=True, null=True)),
                ("withdrawn_at", models.DateTimeField(blank=True, null=True)),
                ("lbc", models.FloatField(blank=True, null=True)),
                ("bra", models.FloatField(blank=True, null=True)),
                ("unr", models.FloatField(blank=True, null=True)),
                ("bce", models.FloatField(blank=True, null=True)),
                ("bcd", models.FloatField(blank=True, null=True)),
                ("bad", models.FloatField(blank=True, null=True)),
                ("bod", models.FloatField(blank=True, null=True)),
                ("plbc", models.FloatField(blank=True, null=True)),
                ("pbra", models.FloatField(blank=True, null=True)),
                ("punr", models.FloatField(blank=True, null=True)),
                ("pbce", models.FloatField(blank=True, null=True)),
                ("pbcd", models.FloatField(blank=True, null=True)),
                ("pbad", models.FloatField(blank=True, null=True)),
                ("pbod", models.FloatField(blank=True, null=True)),
                ("scar", models.FloatField(blank=True, null=True)),
                ("colour", models.FloatField(blank=True, null=True)),
                ("cx2l", models.FloatField(blank=True, null=True)),
                ("cx2a", models.FloatField(blank=True, null=True)),
                ("cx2b", models.FloatField(blank=True, null=True)),
                ("cx2lab", models.FloatField(blank=True, null=True)),
                ("cemdl", models.FloatField(blank=True, null=True)),
                ("cemda", models.FloatField(blank=True, null=True)),
                ("cemdb", models.FloatField(blank=True, null=True)),
                ("cemdlab", models.FloatField(blank=True, null=True)),
                ("sx2l", models.FloatField(blank=True, null=True)),
                ("sx2a", models.FloatField(blank=True, null=True)),
                ("sx2b", models.FloatField(blank=True, null=True)),
                ("sx2lab", models.FloatField(blank=True, null=True)),
                ("semdl", models.FloatField(blank=True, null=True)),
                ("semda", models.FloatField(blank=True, null=True)),
                ("semdb", models.FloatField(blank=True, null=True)),
                ("semdlab", models.FloatField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("inputs", models.JSONField()),
                ("score", models.FloatField()),
                (
                    "grade",
                    models.CharField(
                        choices=[
                            ("excellent", "Excellent"),
                            ("good", "Good"),
                            ("fair", "Fair"),
                            ("poor", "Poor"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assessment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="patients.assessment",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="grading.modelversion",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assessment",
            name="prediction",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="patients.prediction",
            ),
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("surgeon", "Surgeon"),
                            ("technique", "Technique"),
                            ("arm", "Trial arm"),
                            ("visit", "Visit label"),
                        ],
                        max_length=10,
                        verbose_name="list",
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("key", models.TextField(editable=False)),
                ("merged_keys", models.JSONField(default=list, editable=False)),
            ],
            options={
                "verbose_name": "list entry",
                "verbose_name_plural": "surgeons, techniques, arms and visit labels",
                "ordering": ["kind", "key"],
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "key"), name="one_spelling")
                ],
            },
        ),
        migrations.CreateModel(
            name="Patient",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("revision", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, editable=False
                    ),
                ),
                ("identifier", models.CharField(max_length=100, unique=True)),
                (
                    "treated_side",
                    models.CharField(
                        blank=True,
                        choices=[("left", "Left"), ("right", "Right"), ("both", "Both")],
                        max_length=5,
                    ),
                ),
                ("surgery_date", models.DateField(blank=True, null=True)),
                ("radiotherapy_end", models.DateField(blank=True, null=True)),
                ("merged_ids", models.JSONField(default=list, editable=False)),
                (
                    "arm",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="patients.term",
                    ),
                ),
                (
                    "surgeon",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="patients.term",
                    ),
                ),
                (
                    "technique",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="patients.term",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("revision", models.PositiveIntegerField(default=1, editable=False)),
                (
                    "updated_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, editable=False
                    ),
                ),
                ("date", models.DateField(blank=True, null=True)),
                ("label", models.CharField(blank=True, max_length=100)),
                (
                    "grade",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("excellent", "Excellent"),
                            ("good", "Good"),
                            ("fair", "Fair"),
                            ("poor", "Poor"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "grade_source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("panel", "Panel"),
                            ("import", "Imported"),
                            ("clinician", "Clinician"),
                        ],
                        max_length=10,
                    ),
                ),
                ("panel_scar", models.FloatField(blank=True, null=True)),
                ("panel_colour", models.FloatField(blank=True, null=True)),
                (
                    "patient_opinion",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("excellent", "Excellent"),
                            ("good", "Good"),
                            ("fair", "Fair"),
                            ("poor", "Poor"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="visits",
                        to="patients.patient",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assessment",
            name="visit",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assessments",
                to="patients.visit",
            ),
        ),
        migrations.CreateModel(
            name="Operation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "procedure",
                    models.CharField(
                        choices=[
                            ("revision", "Revision of the treated breast"),
                            ("other_breast", "Surgery to the other breast"),
                            ("mastectomy", "Mastectomy"),
                        ],
                        max_length=20,
                    ),
                ),
                ("date", models.DateField()),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="operations",
                        to="patients.patient",
                    ),
                ),
            ],
            options={
                "ordering": ["date"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("procedure__in", ["revision", "other_breast", "mastectomy"])
                        ),
                        name="operation_procedure",
                    ),
                    models.UniqueConstraint(
                        fields=("patient", "procedure", "date"), name="one_operation"
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.CheckConstraint(
                condition=models.Q(("grade__in", ["excellent", "good", "fair", "poor"])),
                name="predicted_grade",
            ),
        ),
        migrations.AddConstraint(
            model_name="patient",
            constraint=models.CheckConstraint(
                condition=models.Q(("identifier", ""), _negated=True), name="patient_has_identifier"
            ),
        ),
        migrations.AddConstraint(
            model_name="patient",
            constraint=models.CheckConstraint(
                condition=models.Q(("treated_side__in", ["", "left", "right", "both"])),
                name="treated_side",
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(
                fields=("patient", "date", "label"), name="one_dated_visit"
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(
                condition=models.Q(("date", None)),
                fields=("patient", "label"),
                name="one_undated_visit",
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("grade", ""), ("grade_source", "")),
                    models.Q(
                        ("grade__in", ["excellent", "good", "fair", "poor"]),
                        ("grade_source__in", ["panel", "import", "clinician"]),
                    ),
                    _connector="OR",
                ),
                name="reference_grade_has_source",
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("patient_opinion__in", ["", "excellent", "good", "fair", "poor"])
                ),
                name="patient_opinion",
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.CheckConstraint(
                condition=models.Q(("panel_scar__range", (0, 3))), name="panel_scar_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.CheckConstraint(
                condition=models.Q(("panel_colour__range", (0, 3))), name="panel_colour_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("withdrawn_at", None)),
                fields=("visit", "operator"),
                name="one_assessment_per_operator",
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("lbc__range", (0, 25))), name="lbc_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("bra__range", (0, 25))), name="bra_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("unr__range", (0, 25))), name="unr_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("bce__range", (0, 25))), name="bce_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("bcd__range", (0, 25))), name="bcd_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("bad__range", (0, 1000))), name="bad_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("bod__range", (0, 1000))), name="bod_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("plbc__range", (0, 2))), name="plbc_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("pbra__range", (0, 2))), name="pbra_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("punr__range", (0, 2))), name="punr_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("pbce__range", (0, 20))), name="pbce_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("pbcd__range", (0, 2))), name="pbcd_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("pbad__range", (0, 2))), name="pbad_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("pbod__range", (0, 2))), name="pbod_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("scar__range", (0, 3))), name="scar_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("colour__range", (0, 3))), name="colour_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("cx2l__range", (0, 100))), name="cx2l_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("cx2a__range", (0, 100))), name="cx2a_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("cx2b__range", (0, 100))), name="cx2b_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("cx2lab__range", (0, 100))), name="cx2lab_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("cemdl__range", (0, 100))), name="cemdl_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("cemda__range", (0, 100))), name="cemda_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("cemdb__range", (0, 100))), name="cemdb_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("cemdlab__range", (0, 100))), name="cemdlab_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("sx2l__range", (0, 100))), name="sx2l_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("sx2a__range", (0, 100))), name="sx2a_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("sx2b__range", (0, 100))), name="sx2b_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("sx2lab__range", (0, 100))), name="sx2lab_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("semdl__range", (0, 100))), name="semdl_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("semda__range", (0, 100))), name="semda_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("semdb__range", (0, 100))), name="semdb_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="assessment",
            constraint=models.CheckConstraint(
                condition=models.Q(("semdlab__range", (0, 100))), name="semdlab_in_range"
            ),
        ),
    ]
