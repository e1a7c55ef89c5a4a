"""Documents of any format, streamed as sentences that keep their place."""

from gumption.text.documents.corpus import Corpus, Unreadable, read_documents
from gumption.text.documents.document import Document, Sentence

__all__ = ["Corpus", "Document", "Sentence", "Unreadable", "read_documents"]
