"""Finds the documents whose links someone has pasted into a question."""

import re

from core.agent.context import AnswerContext
from core.agent.prompt import tagged
from core.library.documents import Document, Hit
from core.library.sources.links import addresses_in

MOST_LINKS = 10
PAGE = re.compile(r"#page=[0-9]+$")
LEADS_NOWHERE = (
    "It matches no document that you can read here, and you cannot open it. "
    "Do not take another document for it."
)


async def linked_documents(context: AnswerContext) -> dict[str, Document]:
    """Return the document behind each link in the question. A hidden one is like no document."""
    question = context.question
    found = {
        url: await context.library.linked_document(question.scope, url)
        for url in addresses_in(question.text)[:MOST_LINKS]
    }
    # A link can come to name another document, or its first, with no search to show that.
    if found and _has_links(context):
        context.trace.depends_on.add("folder")
    return {url: document for url, document in found.items() if document}


async def hits_within(context: AnswerContext, linked: dict[str, Document]) -> list[Hit]:
    """Search each linked document for the rest of the question. Failing that, give its opening."""
    library, scope = context.library, context.question.scope
    text = without_links(context.question.text, linked)
    documents = list(dict.fromkeys(linked.values()))
    hits: list[Hit] = []
    for document in documents:
        limit = max(1, context.options.passages // len(documents))
        found = await library.search.find(scope, text, within=[document.path], limit=limit)
        if not found:
            label = await library.search.label(scope, document)
            opening = await library.catalog.opening(scope, document, limit)
            found = [Hit(document, passage, label) for passage in opening]
        hits += found
    return hits


def without_links(text: str, linked: dict[str, Document]) -> str:
    """Return a question with the file's name in place of each link that names a document."""
    for url in sorted(linked, key=len, reverse=True):
        name, page = linked[url].path.rpartition("/")[2], "".join(PAGE.findall(url))
        text = text.replace(url, name + page)
    return text


async def describe_links(context: AnswerContext, linked: dict[str, Document]) -> str:
    """Tell the model where each link in the question leads, if a folder or drive has links."""
    if not _has_links(context):
        return ""
    context.see(list(linked.values()))
    lines = []
    for url in addresses_in(context.question.text)[:MOST_LINKS]:
        if url in linked:
            told = f"It leads to the document {linked[url].path}."
        elif folder := await _linked_folder(context, url):
            told = f"It leads to the folder {folder}."
        else:
            told = LEADS_NOWHERE
        context.told.append(f"{url}: {told}")
        lines.append(tagged("link", told, address=url))
    return "\n".join(lines)


async def _linked_folder(context: AnswerContext, url: str) -> str | None:
    """Return the folder that a link names, if the scope sees a document in it."""
    library = context.library
    for path in library.sources.paths_named_by(url):
        top, documents = path.rstrip("/"), await library.catalog.documents(context.question.scope)
        if inside := next((one for one in documents if one.path.startswith(f"{top}/")), None):
            context.see([inside])
            return top
    return None


def _has_links(context: AnswerContext) -> bool:
    sources = context.library.sources
    return bool(sources.named or sources.main.base_url)
