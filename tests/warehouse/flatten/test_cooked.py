import pytest

from cuda_triage.warehouse.flatten.cooked import CodeBlock, Quote, read_cooked


@pytest.mark.parametrize(
    ("cooked", "text"),
    [
        ("<p>one<br>\ntwo</p>\n<p>three</p>", "one\ntwo\nthree"),
        ("<p>one<br>two</p><p>three</p>", "one\ntwo\nthree"),
        ("<ul>\n<li>a</li>\n<li>b</li>\n</ul>", "a\nb"),
        ("<p>a &lt;module&gt; &amp; <strong>b</strong></p>", "a <module> & b"),
        ("<p>ran</p><pre><code>if x:\n\n    y()\n</code></pre><p>then</p>", "ran\nif x:\n\n    y()\nthen"),
        ("<pre>one<br>two</pre>", "one\ntwo"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a\tb\t\nc"),
        ('<p>done <img class="emoji" title=":tada:" src="x"></p>', "done :tada:"),
        ("<p>a<script>alert(1)</script><!-- note -->b</p>", "ab"),
        ("<p>never <b>closed<p>next", "never closed\nnext"),
        ("", ""),
    ],
)
def test_text_keeps_words_and_line_breaks(cooked, text):
    assert read_cooked(cooked).text == text


def test_a_quoted_post_is_not_the_authors_text():
    body = read_cooked(
        '<aside class="quote no-group" data-username="ann" data-post="2" data-topic="7"><div class="title">'
        '<img class="avatar" src="a"> ann:</div><blockquote><p>try <code>x</code></p><pre><code>y</code></pre>'
        "</blockquote></aside><p>It helped.</p>"
    )
    assert body.text == "It helped."
    assert body.quotes == [Quote("ann", 7, 2, "try x\ny")]
    assert (body.code_blocks, body.has_code, body.image_count) == ([], False, 0)


def test_link_previews_are_not_the_authors_text():
    body = read_cooked(
        '<aside class="onebox githubblob"><pre class="onebox"><code>their code</code></pre></aside>'
        '<p>See <a class="inline-onebox" href="https://example.org/1">Their title</a></p>'
    )
    assert (body.text, body.code_blocks, body.link_count) == ("See https://example.org/1", [], 2)


def test_a_bare_blockquote_is_text_but_not_prose():
    body = read_cooked("<p>I get</p><blockquote>\n<p>Some error</p>\n</blockquote><p>Why? <s>Never mind</s></p>")
    assert body.text == "I get\nSome error\nWhy? Never mind"
    assert body.prose == "I get\nWhy?"
    assert body.blockquotes == ["Some error"]


def test_code_blocks_name_their_language_only_if_the_author_did():
    body = read_cooked('<pre><code class="lang-python">a</code></pre><pre><code class="lang-auto">b</code></pre>')
    assert body.code_blocks == [CodeBlock("python", "a"), CodeBlock(None, "b")]


def test_a_picture_counts_without_its_caption():
    body = read_cooked(
        '<div class="lightbox-wrapper"><a class="lightbox" href="i"><img src="i" alt="shot">'
        '<div class="meta"><span>shot.png</span><span>12 KB</span></div></a></div><a class="mention">@bo</a>'
    )
    assert (body.text, body.image_count, body.link_count, body.mentions) == ("@bo", 1, 0, ["bo"])


@pytest.mark.parametrize("tag", ["div", "blockquote", "b", "pre", 'aside class="x"', "table><tr><td"])
@pytest.mark.parametrize("depth", [400, 100_000])
def test_deep_nesting_keeps_the_text(tag, depth):
    assert read_cooked(f"<{tag}>" * depth + "deep").text == "deep"


def test_a_plain_quote_is_a_bare_blockquote():
    inner = "<blockquote>\n<p>CUDA error</p>\n</blockquote>"
    body = read_cooked(f'<p>I get:</p>\n<aside class="quote no-group">\n{inner}\n</aside>')
    assert body == read_cooked(f"<p>I get:</p>\n{inner}")
    assert (body.blockquotes, body.quotes) == (["CUDA error"], [])


def test_plain_paragraphs_read_as_the_parser_reads_them():
    plain = "<p> One > two<br>\n three </p>\n<p>\tFour</p>"
    assert read_cooked(plain) == read_cooked(f"<div>{plain}</div>")


def test_a_quote_that_names_its_author_in_its_title_alone_is_not_the_posters():
    body = read_cooked('<aside class="quote">\n<div class="title">ann:</div><blockquote>Fixed</blockquote></aside>')
    assert (body.text, [quote.text for quote in body.quotes]) == ("", ["Fixed"])
