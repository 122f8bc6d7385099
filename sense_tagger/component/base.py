"""What our components share: they tag Docs in batches, after all that changes the tokens."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile

from spacy.language import Language
from spacy.tokens import Doc

from sense_tagger.errors import SenseTaggerError
from sense_tagger.model.encoder import chunks


class BatchComponent:
    name: str
    _nlp: Language

    def _tag(self, docs: list[Doc]) -> list[Doc]:
        raise NotImplementedError

    def _check_order(self) -> None:
        """spaCy does not move a Doc's spans when tokens merge, so a sense would change words."""
        for later in dropwhile(lambda name: name != self.name, self._nlp.pipe_names):
            if self._nlp.get_pipe_meta(later).retokenizes:
                raise SenseTaggerError(
                    f"'{later}' merges or splits tokens, which would move the senses to other "
                    f"words; add it before '{self.name}'."
                )

    def __call__(self, doc: Doc) -> Doc:
        self._check_order()
        return self._tag([doc])[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in chunks(stream, batch_size):
            self._check_order()
            yield from self._tag(docs)
