"""Where a word stands against its margin."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    word: str
    # What the loop works towards.
    margin: float
    by: str | None
    where: list[str]
    # Every share is within the margin, or every line is labelled.
    done: bool
    # False where labelling all the lines would not reach the margin.
    reachable: bool
    # About how many lines are still to be labelled, with those that wait.
    remaining: int
    # Blind lines that were passed over, and so keep the interval wide.
    skipped: int
    # The corpus came with an export, which has the text of labelled lines only.
    lacks_text: bool
