"""Splits a post into one part for each message: in the platform's rich form, or the plain one."""

from dataclasses import replace

from core.chat.platform import LaysOut, Platform
from core.chat.posts import Post
from core.chat.rendering.bounds import LONGEST_POST, MOST_MESSAGES, messages_of
from core.chat.rendering.choices import without_choice_list
from core.chat.rendering.markdown import escape
from core.chat.sending.outbox import QueuedPost


def parts_of(queued: QueuedPost, platform: Platform) -> list[Post]:
    """Return the parts of a post. It takes time, so run it in a thread."""
    post = queued.post
    if queued.is_draft:
        return _as_text(post, platform)[:1]
    if isinstance(platform, LaysOut) and not queued.is_plain:
        parts = _laid_out(post, platform) or _as_text(post, platform, post.attachments != ())
        following = []
        if post.attachments:
            parts[-1] = replace(parts[-1], attachments=post.attachments)
    else:
        parts = _as_text(post, platform)
        following = [
            Post("".join(platform.render(escape(file.description))[:1]), file=file)
            for file in post.attachments
        ]
    if not parts:
        return following
    if queued.remark:
        parts[-1] = _with_remark(parts[-1], platform.render(queued.remark)[0])
    parts[-1] = replace(parts[-1], buttons=post.buttons, choices=post.choices, file=post.file)
    parts[0] = replace(parts[0], ping=post.ping)
    return parts + following


def _as_text(post: Post, platform: Platform, has_files: bool = False) -> list[Post]:
    parts = [Post(text) for text in messages_of(post.text, platform.render)]
    if not parts and (post.file or has_files):
        return [Post("")]
    return parts


def _laid_out(post: Post, platform: LaysOut) -> list[Post]:
    """Return the rich form of a post's text, or nothing if it must be plain.

    The text beside a file is plain, and so is one that has to be cut.
    """
    if post.file or post.attachments or len(post.text) > LONGEST_POST:
        return []
    end = post.small_print_at or len(post.text)
    parts = platform.lay_out(without_choice_list(post.text[:end], post.choices), post.text[end:])
    return parts if len(parts) <= MOST_MESSAGES else []


def _with_remark(part: Post, remark: str) -> Post:
    pieces = (*part.pieces, remark) if part.pieces else ()
    return replace(part, text=f"{part.text}\n\n{remark}", pieces=pieces)
