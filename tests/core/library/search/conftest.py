import pytest

from core.access import Scope

EVERYTHING = Scope()


@pytest.fixture
def finds(library):
    """The paths of the hits, in order."""

    async def paths(question, scope=EVERYTHING, **more):
        return [hit.document.path for hit in await library.search.find(scope, question, **more)]

    return paths


@pytest.fixture
def labels(library):
    """The first hit of each document, as its path and label."""

    async def labelled(question, scope=EVERYTHING, **more):
        hits = await library.search.find(scope, question, **more)
        return list(dict.fromkeys((hit.document.path, hit.label) for hit in hits))

    return labelled
