"""The `list_documents` tool, which pages through the documents in scope."""

from collections import Counter
from collections.abc import Sequence

from pydantic import Field, NonNegativeInt

from core.agent.context import AnswerContext
from core.agent.tools.tool import Tool
from core.library.documents import Document, describe_date
from core.library.search.keyword.terms import fold

PAGE = 80
MOST_FOLDERS = 40


class ListDocuments(Tool):
    """The documents in the folder, with their titles, dates and summaries, and which of them could
    not be read."""

    name = "list_documents"
    matching: str = Field(default="", max_length=200)
    """Words that must all stand in the path or the title, such as a folder or a year."""
    skip: NonNegativeInt = 0

    async def run(self, context: AnswerContext) -> str:
        self.announce(context, "Listing the documents")
        library, question = context.library, context.question
        documents = await library.catalog.documents(question.scope)
        count = f"Documents: {len(documents)}"
        for word in fold(self.matching).split():
            documents = [d for d in documents if word in fold(f"{d.path} {d.title}")]
        if self.matching.strip():
            count = f"{count}. With those words in the path or title: {len(documents)}"
        page = documents[self.skip : self.skip + PAGE]
        context.see(page)
        summarise = question.briefing.summaries
        summaries = await summarise(page) if summarise and page else {}
        lines = [count]
        for document in page:
            label = await library.search.label(question.scope, document)
            lines.append(_line(document, label, summaries.get(document.id, "")))
        if rest := documents[self.skip + PAGE :]:
            lines.append(f"Narrow the list, or skip {self.skip + PAGE}. {_folders(context, rest)}")
        return "\n".join(lines)


def _line(document: Document, label: str, summary: str) -> str:
    pages = f"{document.pages} pages" if document.pages else ""
    problem = f"COULD NOT BE READ: {document.problem}" if document.problem else ""
    date = describe_date(document.date, document.date_is_stated)
    facts = (document.title, date, pages, label.upper(), problem, summary)
    return "; ".join(filter(None, (document.path, *facts)))


def _folders(context: AnswerContext, documents: Sequence[Document]) -> str:
    """Say which folders hold most of the documents that did not fit on the page."""
    folders = {document.path.rpartition("/")[0]: document for document in documents}
    counts = Counter(document.path.rpartition("/")[0] for document in documents)
    largest = counts.most_common(MOST_FOLDERS)
    context.see(folders[folder] for folder, _ in largest)
    return "The rest are in: " + ", ".join(f"{folder}/ ({count})" for folder, count in largest)
