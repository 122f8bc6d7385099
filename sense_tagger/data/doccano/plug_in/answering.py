"""Store an annotator's answers and notes as Doccano's own categories, states and comments.

Unlike Doccano's toggles, a change says what the line is to have, so it can be sent again safely.
"""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from examples.models import Comment, Example, ExampleState
from label_types.models import CategoryType
from labels.models import Category
from rest_framework import serializers
from rest_framework.decorators import api_view, permission_classes
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from plug_in.models import Passage, pages_of


class Change(serializers.Serializer):
    line = serializers.UUIDField()
    stamp = serializers.IntegerField(min_value=1, max_value=2**53)
    answer = serializers.IntegerField(required=False)
    note = serializers.CharField(required=False, allow_blank=True)


class Changes(serializers.Serializer):
    user = serializers.CharField()
    changes = serializers.ListField()


def _is_latest(example: Example, stamp_field: str, stamp: int) -> bool:
    """A transaction has to begin with this write: SQLite does not wait to upgrade a read."""
    older = Passage.objects.filter(pk=example.pk, **{f"{stamp_field}__lt": stamp})
    return bool(older.update(**{stamp_field: stamp}))


@transaction.atomic
def _answer(user: User, example: Example, label: CategoryType, stamp: int) -> None:
    if _is_latest(example, "answer_stamp", stamp):
        example.categories.all().delete()
        example.states.all().delete()
        Category.objects.create(example=example, label=label, user=user)
        ExampleState.objects.create(example=example, confirmed_by=user)


@transaction.atomic
def _note(user: User, example: Example, text: str, stamp: int) -> None:
    if _is_latest(example, "note_stamp", stamp):
        example.comments.filter(user=user).delete()
        if text:
            Comment.objects.create(example=example, user=user, text=text)


def _store(user: User, sent: Any) -> bool:
    """False if it can never be stored. One such change must not hold up those behind it."""
    if not (checked := Change(data=sent)).is_valid():
        return False
    change = checked.validated_data
    own = Example.objects.filter(uuid=change["line"], project__in=pages_of(user).values("pk"))
    if not (example := own.first()):
        return False
    if "answer" in change:
        label = CategoryType.objects.filter(pk=change["answer"], project=example.project_id).first()
        if not label:
            return False
        _answer(user, example, label, change["stamp"])
    if "note" in change:
        _note(user, example, change["note"], change["stamp"])
    # The line may have been withdrawn meanwhile.
    return Passage.objects.filter(pk=example.pk).exists()


@api_view(["POST"])
@permission_classes([IsAuthenticated])
def store_changes(request: Request) -> Response:
    (sent := Changes(data=request.data)).is_valid(raise_exception=True)
    if sent.validated_data["user"] != request.user.username:
        raise PermissionDenied("Someone else has logged in since these answers were given.")
    changes = sent.validated_data["changes"]
    return Response({"stored": [_store(request.user, change) for change in changes]})
