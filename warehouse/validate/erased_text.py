"""Takes quotations of what is erased, and mentions of who is, out of other people's HTML and Markdown."""

import re
from collections.abc import Callable, Sequence
from html import unescape
from urllib.parse import unquote

from cuda_triage.warehouse.raw.erasure import ERASED, ERASED_SLUG, Erasure, as_id

_NAME = r"[\w%](?:[\w.%-]{0,200}[\w%])?"
_ASIDE = re.compile(r"<(/?)aside\b[^<>]*>", re.IGNORECASE)
_BLOCKQUOTE = re.compile(r"<(/?)blockquote\b[^<>]*>", re.IGNORECASE)
_PARAGRAPH = re.compile(r"<(/?)p>")
_ENCLOSING = ("code", "pre", "blockquote", "aside")
_BBCODE = re.compile(r"\[(/?)quote\b[^\[\]]*\]", re.IGNORECASE)
_MARKDOWN_QUOTE = re.compile(r"(?m)(?:^ {0,3}>.*\n?)+")
_TAG = re.compile(r"<[^<>]*>")
_SOURCE = re.compile(r'\b(username|post|topic)(?:="|:\s*)([\w.-]+)')
_BBCODE_AUTHOR = re.compile(r"=\W*([\w.-]+)")
_AVATAR = r"/user_avatar/[^/\s]+/|/letter_avatar/"
_TITLE_AUTHOR = re.compile(rf"(?:{_AVATAR})({_NAME})/|[\s>]({_NAME})(?: said)?:\s*</div>")
_NAME_IN_ADDRESS = re.compile(rf"({_AVATAR}|/u/|/users/|[?&;]u=)({_NAME})")
_CODE_OR_MENTION = re.compile(rf"(?s)<code\b[^<>]*>[^<]*|```.*?```|`[^`\n]*`|(?<![\w/])@({_NAME})")
_TOPIC_ADDRESS = re.compile(
    r"(?:(?:https?:)?//(?P<host>[\w.-]+)(?::\d+)?(?:/[\w-]+)?|(?<![\w/]))"
    r"/t/(?:(?!\d+(?![\w%-]))(?P<slug>[\w%-]+)/)?(?P<topic>\d+)(?:/(?P<post>\d+))?"
)
_LINKS = (
    re.compile(r"(?P<address><a\s[^<>]*>)(?P<words>(?:[^<]|<img\b[^<>]*>)*)(?=</a>)"),
    re.compile(r"(?<=\[)(?P<words>(?:[^\[\]\n]|\[[^\[\]\n]*\]){1,300})(?=\]\((?P<address>[^()\s]+)\))"),
)
# Fewer letters than this can be the same by chance.
_SHORTEST_COPY = 16


def without_erased(text: str, erased: Erasure, topic_id: int | None, earlier: Sequence[str] = ()) -> str:
    """`earlier` are the `own_letters` of the erased posts before this one, for quotations that name no source."""

    def is_copy(quotation: str) -> bool:
        return len(copy := _letters(quotation)) >= _SHORTEST_COPY and any(copy in words for words in earlier)

    def aside(opening: str, inside: str) -> str | None:
        head = re.split("<blockquote|</header>", inside, maxsplit=1)[0]
        if "onebox" in opening:
            found = _own_address(erased, opening + head)
            is_erased = bool(found and erased.covers(found["topic"], found["post"] or 1))
        else:
            names = [in_avatar or in_title for in_avatar, in_title in _TITLE_AUTHOR.findall(head)]
            is_erased = _names_erased_source(erased, opening, names, topic_id)
        place = "".join(re.findall(r' data-(?:post|topic)="\d+"', opening))
        empty = f'<aside class="quote" data-username="{ERASED}"{place}><blockquote>{ERASED}</blockquote></aside>'
        return empty if is_erased else None

    def bbcode(opening: str, inside: str) -> str | None:
        names = _BBCODE_AUTHOR.findall(opening)[:1]
        is_erased = _names_erased_source(erased, opening, names, topic_id) or is_copy(inside)
        # In HTML, a quotation that the forum failed to render can outlast the element that it began in.
        ends = "".join(f"</{tag}>" * (inside.count(f"</{tag}") - inside.count(f"<{tag}")) for tag in _ENCLOSING)
        return f'[quote="erased"]\n{ERASED}\n[/quote]{ends}' if is_erased else None

    def blockquote(_opening: str, inside: str) -> str | None:
        return f"<blockquote>{ERASED}</blockquote>" if is_copy(inside) else None

    whole, text = text, _replace_elements(_replace_elements(text, _ASIDE, aside), _BBCODE, bbcode)
    if earlier and text != whole:  # Where quotations are nested, forums have let the outer one end too soon.
        text = _replace_elements(
            text, _PARAGRAPH, lambda _, inside: f"<p>{ERASED}</p>" if is_copy(inside) else None
        )
    if earlier:
        text = _replace_elements(text, _BLOCKQUOTE, blockquote)
        text = _MARKDOWN_QUOTE.sub(lambda found: f"> {ERASED}\n" if is_copy(found[0]) else found[0], text)
    if "/t/" in text or "/u" in text:
        for link in _LINKS:
            text = link.sub(lambda found: _relabelled(erased, found), text)
    if "/t/" in text:
        text = _TOPIC_ADDRESS.sub(lambda found: _without_slug(erased, found), text)
    if erased.names:
        text = _NAME_IN_ADDRESS.sub(lambda at: at[1] + ERASED_SLUG if _is_named(erased, at[2]) else at[0], text)
    if erased.names and "@" in text:
        text = _CODE_OR_MENTION.sub(lambda at: f"@{ERASED}" if _is_named(erased, at[1]) else at[0], text)
    return text


def own_letters(text: str) -> str:
    """A post's words without what it quotes, and without markup or spacing, which copying changes."""
    for tags in (_ASIDE, _BBCODE):
        text = _replace_elements(text, tags, lambda opening, _: "" if "=" in opening else None)
    return _letters(text)


def erased_topic_at(erased: Erasure, address: object) -> int | None:
    """The topic that the address leads to, if its title is erased."""
    found = _own_address(erased, address) if isinstance(address, str) else None
    return int(found["topic"]) if found and erased.covers(found["topic"], 1) else None


def _own_address(erased: Erasure, text: str) -> re.Match[str] | None:
    found = _TOPIC_ADDRESS.search(text)
    is_elsewhere = found and erased.host and found["host"] and found["host"].lower() != erased.host
    return None if is_elsewhere else found


def _without_slug(erased: Erasure, address: re.Match[str]) -> str:
    if address["slug"] and erased_topic_at(erased, address[0]):
        return address[0].replace(f"/t/{address['slug']}/", f"/t/{ERASED_SLUG}/")
    return address[0]


def _relabelled(erased: Erasure, link: re.Match[str]) -> str:
    """A link's words are its author's own, unless they are the title or the name of what it leads to."""
    address, words = link["address"], link["words"]
    is_label = any(_is_named(erased, name) for _, name in _NAME_IN_ADDRESS.findall(address)) and (
        _is_named(erased, words)
    )
    if (found := _own_address(erased, address)) and erased.covers(found["topic"], 1) and "/t/" not in words:
        slug = _letters(unquote(found["slug"] or ""))
        is_label |= "onebox" in address or bool(slug and slug in _letters(words))
    return link[0].removesuffix(words) + ERASED if is_label else link[0]


def _names_erased_source(erased: Erasure, opening: str, names: list[str], topic_id: int | None) -> bool:
    source = dict(_SOURCE.findall(opening))
    quoted_topic = as_id(source.get("topic")) or (topic_id if "post" in source else None)
    names = [source["username"]] if "username" in source else names
    return erased.covers(quoted_topic, source.get("post")) or any(_is_named(erased, name) for name in names)


def _is_named(erased: Erasure, name: str | None) -> bool:
    return bool(name and erased.person_named(unquote(name)))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unescape(_TAG.sub("", _BBCODE.sub("", text)))).casefold()


def _replace_elements(text: str, tags: re.Pattern[str], replacement: Callable[[str, str], str | None]) -> str:
    """By its tags and not by a parser, so that all else keeps its bytes. An unclosed element is its tag alone."""
    ends, unclosed = dict[re.Match[str], re.Match[str]](), []
    for tag in tags.finditer(text):
        if not tag[1]:
            unclosed.append(tag)
            ends[tag] = tag
        elif unclosed:
            ends[unclosed.pop()] = tag
    pieces, done = [], 0
    for opening, end in ends.items():
        if (
            opening.start() >= done
            and (new := replacement(opening[0], text[opening.end() : end.start()])) is not None
        ):
            pieces += [text[done : opening.start()], new]
            done = end.end()
    return "".join(pieces) + text[done:]
