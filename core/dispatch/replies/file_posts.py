"""Posts the files that go with an answer, each as a message of its own after the reply."""

from core.agent.question import FileRules
from core.chat.platform import Platform
from core.chat.posts import File, Post
from core.chat.rendering.quoting import quoted
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.access_gate import Asker
from core.dispatch.request import Request
from core.memory.answers import Answer
from core.store.database import Queries


def rules_for(platform: Platform, asker: Asker, max_mb: int) -> FileRules:
    """Say which files may go with an answer to this asker."""
    limit = getattr(platform, "max_file_bytes", FileRules().max_bytes)
    return FileRules(asker.may_get_files, min(limit, max_mb * 2**20))


async def put(tx: Queries, request: Request, answer: Answer) -> None:
    """Queue an answer's files. Call this in the reply's transaction, so that each goes once."""
    asker = request.asker
    for number, file in enumerate(answer.files):
        if file.data:
            sent = File(file.name, file.data, file.title)
            post = Post(quoted(file.title), file=sent, scope=asker.scope)
            await outbox.put(tx, key_of(request.key, number), request.address, post, asker.id)


def key_of(question: str, number: int) -> PostKey:
    """Return the key of the post for one of an answer's files, counted from 0."""
    return PostKey(PostKind.FILE, question, str(number))
