"""What our page shows beyond Doccano's own records. Answers and notes are never kept here."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from examples.models import Example
from projects.models import Member, Project


class Page(models.Model):
    """A project that has one of these opens in our page."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    annotator = models.TextField()
    word = models.TextField()
    choices = models.JSONField()
    guideline = models.TextField()
    # What follows the lines that wait: about how many more, or that the work is done.
    outlook = models.JSONField(default=dict)
    watched_until = models.DateTimeField(null=True)


class Passage(models.Model):
    """Not in the example's metadata, since Doccano shows all of that, the source included."""

    example = models.OneToOneField(Example, models.CASCADE, primary_key=True, related_name="+")
    # The example's text when it was sent. An answer to an edited example would not be taken.
    text = models.TextField()
    round = models.IntegerField()
    shown = models.JSONField()
    surroundings = models.JSONField()
    # When the annotator made her latest changes, so that a delayed request cannot undo them.
    answer_stamp = models.BigIntegerField(default=0)
    note_stamp = models.BigIntegerField(default=0)


def pages_of(user: User) -> models.QuerySet:
    """Not every project that she administers, lest she answer another's lines by mistake."""
    member = Member.objects.filter(user=user)
    annotates = member.filter(role__name=settings.ROLE_ANNOTATOR)
    return Page.objects.filter(
        models.Q(annotator=user.username) | models.Q(project__in=annotates.values("project")),
        project__in=member.values("project"),
    ).order_by("pk")


def passages_in(project: int) -> models.QuerySet:
    """In the order in which they were sent, on which the count of skipped lines rests."""
    intact = Passage.objects.filter(example__project=project, example__text=models.F("text"))
    return intact.order_by("pk")
