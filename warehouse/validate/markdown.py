"""Turns a post's Markdown into HTML as Discourse would, as far as its words, code and quotes go."""

import re
from functools import cache
from html import escape

from markdown_it import MarkdownIt

# Code comes first, so that a tag inside it is passed over.
_BBCODE = re.compile(
    r"^ {0,3}(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]+`"
    r"|^ {0,3}\[code\]\n?(?P<code>.*?)(?:\[/code\]|\Z)"
    r"|\[(?P<end>/?)(?P<tag>quote|details)(?P<about>[= ][^\]\n]{0,300})?\]",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(r"\b(post|topic|username):\s*([\w.-]+)")
_TAG = re.compile(r"<(?:(/?(?:a|b|blockquote|br|code|del|details|div|em|h\d|i|img|kbd|li|ol|p|pre|s|small|span"
                  r"|strike|strong|sub|summary|sup|table|td|th|tr|ul)|/aside)(?:\s[^<>]*)?/?>"
                  r'|(aside class="quote"(?: data-\w+="[^"<>]*")*)>)?', re.IGNORECASE)  # fmt: skip
_MENTION_OR_ADDRESS = re.compile(r"(?<![\w/])(@\w(?:[\w.-]*\w)?)|(https?://\S*[\w/])")


def cook(raw: str) -> str:
    parser = _parser()
    tokens = parser.parse(_with_html_for_bbcode(raw.replace("\r\n", "\n")))
    for block in tokens:
        is_in_link = False
        for token in block.children or [block]:
            if token.type in ("link_open", "link_close"):
                is_in_link = token.type == "link_open"
            elif token.type in ("html_block", "html_inline"):
                # Any other tag, such as a traceback's <module>, is text. Attributes could hold scripts.
                token.content = _TAG.sub(
                    lambda tag: f"<{tag[tag.lastindex]}>" if tag.lastindex else "&lt;", token.content
                )
            elif token.type == "text" and not is_in_link:
                token.type, token.content = (
                    "html_inline",
                    _MENTION_OR_ADDRESS.sub(_link, escape(token.content, False)),
                )
    return str(parser.renderer.render(tokens, parser.options, {})).strip()


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("js-default", {"html": True, "breaks": True, "langPrefix": "lang-"})


def _link(found: re.Match[str]) -> str:
    return f'<a class="mention">{found[1]}</a>' if found[1] else f"<a>{found[2]}</a>"


def _with_html_for_bbcode(raw: str) -> str:
    """A tag without its partner stays text, as it does on the forum."""
    html: dict[int, str] = {}
    unclosed: dict[str, list[re.Match[str]]] = {"quote": [], "details": []}
    for found in _BBCODE.finditer(raw):
        if found["code"] is not None:
            html[found.start()] = f"\n\n<pre><code>{escape(found['code'])}</code></pre>\n\n"
        elif (tag := (found["tag"] or "").lower()) and not found["end"]:
            unclosed[tag].append(found)
        elif tag and unclosed[tag]:
            start = unclosed[tag].pop()
            opening, closing = _html_of(tag, (start["about"] or "")[1:].strip("\"'“”„ "))
            html[start.start()], html[found.start()] = f"\n\n{opening}\n\n", f"\n\n{closing}\n\n"
    return _BBCODE.sub(lambda found: html.get(found.start(), found[0]), raw)


def _html_of(tag: str, about: str) -> tuple[str, str]:
    if tag == "details":
        return f"<details><summary>{escape(about)}</summary>", "</details>"
    quoted = {"username": about.partition(",")[0], **dict(_QUOTED.findall(about))}
    attributes = "".join(f' data-{name}="{escape(value)}"' for name, value in quoted.items() if value)
    return f'<aside class="quote"{attributes}>\n<blockquote>', "</blockquote></aside>"
