"""Let a project's imports and exports take turns.

An import goes on after the command that asked for it is killed. The next command's export has to
wait for it, or that command would find the lines missing and send them again.
"""

import re
import threading
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

_TRANSFER = re.compile(r"/v1/projects/(\d+)/(?:upload|download)")
# Projects share a fixed number of locks, so that requests for made-up ones cost no memory.
_TURNS = [threading.Lock() for _ in range(64)]

View = Callable[[HttpRequest], HttpResponse]


def take_turns(respond: View) -> View:
    def respond_in_turn(request: HttpRequest) -> HttpResponse:
        if request.method == "POST" and (transfer := _TRANSFER.fullmatch(request.path)):
            with _TURNS[hash(transfer[1]) % len(_TURNS)]:
                return respond(request)
        return respond(request)

    return respond_in_turn
