"""Finds the documents whose links someone has pasted into a question."""

from core.agent.context import AnswerContext
from core.agent.prompt import tagged
from core.library.documents import Document, Hit
from core.library.sources.links import addresses_in

MOST_LINKS = 10


async def linked_documents(context: AnswerContext) -> dict[str, Document]:
    """Return the document behind each link in the question. A hidden one is like no document."""
    question = context.question
    found = {
        url: await context.library.linked_document(question.scope, url)
        for url in addresses_in(question.text)[:MOST_LINKS]
    }
    # A link can come to name another document, or its first, with no search to show that.
    if any(found.values()) or (found and context.library.sources.named):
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
            opening = (await library.catalog.passages(scope, document))[:limit]
            found = [Hit(document, passage, label) for passage in opening]
        hits += found
    return hits


def without_links(text: str, linked: dict[str, Document]) -> str:
    """Return a question with the file's name in place of each link that names a document."""
    for url in sorted(linked, key=len, reverse=True):
        text = text.replace(url, linked[url].path.rpartition("/")[2])
    return text


def describe_links(context: AnswerContext, linked: dict[str, Document]) -> str:
    """Tell the model which document each link leads to."""
    context.see(list(linked.values()))
    context.told += [document.path for document in linked.values()]
    return "\n".join(
        tagged("link", f"It leads to the document {document.path}.", address=url)
        for url, document in linked.items()
    )
