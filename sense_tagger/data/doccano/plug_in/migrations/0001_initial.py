from django.db import migrations, models


def _belonging_to(model: str) -> models.OneToOneField:
    return models.OneToOneField(
        model, models.CASCADE, primary_key=True, related_name="+", serialize=False
    )


class Migration(migrations.Migration):
    initial = True
    dependencies = [
        ("examples", "0007_example_score"),
        ("projects", "0008_project_allow_member_to_create_label_type_and_more"),
    ]
    operations = [
        migrations.CreateModel(
            "Page",
            [
                ("project", _belonging_to("projects.project")),
                ("annotator", models.TextField()),
                ("word", models.TextField()),
                ("choices", models.JSONField()),
                ("guideline", models.TextField()),
                ("outlook", models.JSONField(default=dict)),
                ("watched_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            "Passage",
            [
                ("example", _belonging_to("examples.example")),
                ("text", models.TextField()),
                ("round", models.IntegerField()),
                ("shown", models.JSONField()),
                ("surroundings", models.JSONField()),
                ("answer_stamp", models.BigIntegerField(default=0)),
                ("note_stamp", models.BigIntegerField(default=0)),
            ],
        ),
    ]
