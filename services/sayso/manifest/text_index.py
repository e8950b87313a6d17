"""Scores texts against a query by BM25, in memory. Tantivy does the stemming and the scoring."""

import re
import unicodedata
from collections.abc import Iterable, Set

import tantivy

_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z]{2})")
# Thai, Japanese and Chinese put no spaces between words.
_UNSPACED_RUN = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")

_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.remove_long(60))
    .filter(tantivy.Filter.lowercase())
    .filter(tantivy.Filter.ascii_fold())
    .filter(tantivy.Filter.stopword("english"))
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)


def terms(text: str) -> list[str]:
    """The words of a text as the index holds them: `listOpenIssues` gives list, open, issu."""
    # Half of a surrogate pair is valid in JSON, but Tantivy refuses it.
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
    return _ANALYZER.analyze(_UNSPACED_RUN.sub(_pairs, _CAMEL_CASE_JOINT.sub(" ", text)))


def _pairs(run: re.Match[str]) -> str:
    """Where words are not marked, every two neighbouring characters count as one."""
    return "".join(f" {run[0][at : at + 2]} " for at in range(max(len(run[0]) - 1, 1)))


class TextIndex:
    def __init__(self, documents: Iterable[list[str]]) -> None:
        """Each document is a list of `terms`, and is known by its position."""
        fields = tantivy.SchemaBuilder()
        fields.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        fields.add_unsigned_field("position", fast=True)
        self._schema = fields.build()
        index = tantivy.Index(self._schema)
        writer = index.writer(num_threads=1)
        for position, words in enumerate(documents):
            document = tantivy.Document(terms=" ".join(words))
            document.add_unsigned("position", position)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    def scores(self, words: Set[str]) -> dict[int, float]:
        """The score of every document that holds one of these terms, best first."""
        # Sorted, because the order of a sum of floats could otherwise decide between equals.
        query = tantivy.Query.boolean_query(
            [
                (tantivy.Occur.Should, tantivy.Query.term_query(self._schema, "terms", w, "freq"))
                for w in sorted(words)
            ]
        )
        hits = self._searcher.search(query, max(self._searcher.num_docs, 1), count=False).hits
        positions = self._searcher.fast_field_values("position", [address for _, address in hits])
        return {int(at or 0): score for at, (score, _) in zip(positions, hits, strict=True)}
