"""Where links lead. URLs are made here and nowhere else."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from sayso.decorator.books import Book, Chapter, Section
from sayso.decorator.plans import Page


class Target(NamedTuple):
    url: str
    title: str | None
    exact: bool = True


@lru_cache(maxsize=4096)
def _fill(template: str, **values: str | int | None) -> str:
    return template.format_map({name: quote(str(value), safe="") for name, value in values.items()})


@dataclass(frozen=True)
class Targets:
    page_url: str = "/projects/{projectId}/files/{fileId}/pages/{pageNumber}/preview"
    book_url: str = "https://codes.iccsafe.org/content/{documentSlug}"
    chapter_url: str = book_url + "/{chapterSlug}"
    section_url: str = chapter_url + "#{sectionId}"

    def page(self, project: str, page: Page) -> Target:
        url = _fill(
            self.page_url, projectId=project, fileId=page.file_id, pageNumber=page.page_number
        )
        return Target(url, page.label)

    def book(self, book: Book) -> Target:
        return Target(_fill(self.book_url, documentSlug=book.document_slug), book.label)

    def chapter(self, book: Book, chapter: Chapter) -> Target:
        url = _fill(self.chapter_url, documentSlug=book.document_slug, chapterSlug=chapter.slug)
        noun = "Appendix" if chapter.number.isalpha() else "Chapter"
        return Target(url, _title(book, f"{noun} {chapter.number}", chapter.title))

    def section(self, book: Book, chapter: Chapter, section: Section, *, exact: bool) -> Target:
        url = _fill(
            self.section_url if section.id else self.chapter_url,
            documentSlug=book.document_slug,
            chapterSlug=chapter.slug,
            sectionId=section.id,
        )
        return Target(url, _title(book, section.number, section.title), exact)


def _title(book: Book, number: str, title: str | None) -> str:
    return f"{number} {title} ({book.label})" if title else f"{number} ({book.label})"
