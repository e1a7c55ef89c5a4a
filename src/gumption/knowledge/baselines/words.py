"""Word-level tokenisers, and word vectors from a text file."""

from collections.abc import Iterable, Mapping

import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from torch import Tensor

from gumption.errors import GumptionError
from gumption.tables import read_lines

UNKNOWN, END = 0, 1
END_TOKEN = "[END]"
_MOST_WORDS = 200_000


def word_tokenizer(texts: Iterable[str], controls: Iterable[str]) -> Tokenizer:
    """Ids go to the unknown word, the end, the lower-case words of `texts` and `controls`, in that order."""
    tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\w+(?:['-]\w+)*|\S"), "removed", invert=True)
    tokenizer.decoder = decoders.WordPiece()  # a space between words, and none before a full stop
    trainer = trainers.WordLevelTrainer(
        vocab_size=_MOST_WORDS, special_tokens=["[UNK]", END_TOKEN], show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.add_special_tokens(list(controls))
    return tokenizer


def read_vectors(path: str, ids: Mapping[str, int]) -> dict[int, Tensor]:
    """The vectors of the words in `ids`. A line is a word and its numbers, as GloVe writes them."""
    vectors: dict[int, Tensor] = {}
    size = 0
    for number, line in enumerate(read_lines(path), 1):
        word, *values = line.rstrip().split(" ")
        if not word or (number == 1 and len(values) == 1 and (word + values[0]).isdecimal()):
            continue  # word2vec and fastText start with two counts
        size = size or len(values)
        # A longer line holds a phrase: GloVe has a few, such as ". . .".
        if word in ids and ids[word] not in vectors and len(values) <= size:
            try:
                vector = torch.tensor([float(value) for value in values])
            except ValueError:
                vector = torch.empty(0)
            if not 0 < len(vector) == size or not vector.isfinite().all():
                raise GumptionError(f"{path}, line {number}: expected a word and {size or 'its'} numbers.")
            vectors[ids[word]] = vector
    if not vectors:
        raise GumptionError(f"{path} has a vector for none of the seed's words.")
    return vectors
