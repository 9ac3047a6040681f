"""What a question says about where to search: the documents that it names, and its language."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from core.library.documents import Document
from core.library.search.keyword.main_language import language_to_search_in
from core.library.search.named.named_documents import is_asked_about, is_meant
from core.library.search.ranking import Ranking

MOST_KEPT = 200


@dataclass(frozen=True, slots=True)
class QuestionAnalysis:
    """Each list of documents has the best first, and has unreadable ones too."""

    named: Sequence[Document] = ()
    """The documents that the question or its thread may name."""
    meant: Sequence[Document] = ()
    """Those that are named best, and not by chance."""
    surely_meant: Sequence[Document] = ()
    """Those that are named by more than words which are also their subject."""
    asked_about: Sequence[Document] = ()
    """The documents whose own file names the question itself uses."""
    language: str = ""
    """The language of most documents in scope, if the question is in another."""


class RecentAnalyses:
    """Holds what the latest searches worked out on their way, until it is asked for."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, QuestionAnalysis] = OrderedDict()

    def keep(self, key: Hashable, analysis: QuestionAnalysis) -> None:
        self._kept[key] = analysis
        if len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)

    def take(self, key: Hashable) -> QuestionAnalysis | None:
        return self._kept.pop(key, None)


def analysis_of(ranking: Ranking, question: str) -> QuestionAnalysis:
    """Analyses a question with the help of its ranking. Call this on the search thread."""
    named, seen, language = ranking.named(), ranking.seen, ""
    if ranking.searcher:
        language = language_to_search_in(ranking.searcher, seen.selection, question)
    return QuestionAnalysis(
        named=[one.entry.document for one in named],
        meant=[one.entry.document for one in named if is_meant(one)],
        surely_meant=[one.entry.document for one in named if one.sure],
        asked_about=[
            one.entry.document for one in ranking.named_alone if is_asked_about(seen, one)
        ],
        language=language,
    )
