"""Scores texts against a query by BM25, in memory. Tantivy does the stemming and the scoring."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import tantivy

_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z]{2})")
# Thai, Japanese and Chinese put no spaces between words.
_UNSPACED_RUN = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")


def _analyzer(*filters: tantivy.Filter) -> tantivy.TextAnalyzer:
    builder = (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.remove_long(60))
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.ascii_fold())
    )
    for each in filters:
        builder = builder.filter(each)
    return builder.filter(tantivy.Filter.stemmer("english")).build()


_STEMS = _analyzer()
_TERMS = _analyzer(tantivy.Filter.stopword("english"))

Meaning = Mapping[str, float]
"""The terms that one word of a query may stand for, each with a weight."""


def terms(text: str) -> list[str]:
    """The words of a text as the index holds them: `listOpenIssues` gives list, open, issu."""
    return _TERMS.analyze(_spaced(text))


def stems(text: str) -> list[str]:
    """Like `terms`, but keeps the small words that tell "sign in" from "sign"."""
    return _STEMS.analyze(_spaced(text))


def _spaced(text: str) -> str:
    # Half of a surrogate pair is valid in JSON, but Tantivy refuses it.
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
    return _UNSPACED_RUN.sub(_pairs, _CAMEL_CASE_JOINT.sub(" ", text))


def _pairs(run: re.Match[str]) -> str:
    """Where words are not marked, every two neighbouring characters count as one."""
    return "".join(f" {run[0][at : at + 2]} " for at in range(max(len(run[0]) - 1, 1)))


class TextIndex:
    def __init__(self, *fields: tuple[float, Sequence[list[str]]]) -> None:
        """Each field is a weight, and its `terms` in each document. Positions name documents."""
        self._weights = {f"field{at}": weight for at, (weight, _) in enumerate(fields)}
        schema = tantivy.SchemaBuilder()
        for name in self._weights:
            schema.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
        schema.add_unsigned_field("position", fast=True)
        self._schema = schema.build()
        index = tantivy.Index(self._schema)
        writer = index.writer(num_threads=1)
        for position, texts in enumerate(zip(*(texts for _, texts in fields), strict=True)):
            document = tantivy.Document()
            document.add_unsigned("position", position)
            for name, words in zip(self._weights, texts, strict=True):
                document.add_text(name, " ".join(words))
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()

    def scores(self, meanings: Sequence[Meaning]) -> dict[int, float]:
        """The score of every document that matches, best first."""
        query = tantivy.Query.boolean_query(
            [
                # A word counts once in a field, however many of its synonyms are there.
                (tantivy.Occur.Should, tantivy.Query.disjunction_max_query(alternatives))
                for field in self._weights
                for meaning in meanings
                if (alternatives := self._term_queries(field, meaning))
            ]
        )
        hits = self._searcher.search(query, max(self._searcher.num_docs, 1), count=False).hits
        positions = self._searcher.fast_field_values("position", [address for _, address in hits])
        return {int(at or 0): score for at, (score, _) in zip(positions, hits, strict=True)}

    def _term_queries(self, field: str, meaning: Meaning) -> list[tantivy.Query]:
        return [
            tantivy.Query.boost_query(
                tantivy.Query.term_query(self._schema, field, term, "freq"),
                weight * self._weights[field],
            )
            for term, weight in meaning.items()
            if self._searcher.doc_freq(field, term)
        ]
