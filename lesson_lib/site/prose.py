"""Markdown and code as HTML that needs no script."""

import base64
import html
import re
from collections.abc import Collection

import ziamath
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

FORMULA_PIXELS = 19
WRAP_INDENT = 2  # characters by which the rest of a long line is indented
CODE_OR_LINK = re.compile(r"(<(?:a|code|pre|h\d|summary)\b.*?</(?:a|code|pre|h\d|summary)>)", re.S)
UNTIL_GUESSED = re.compile(r"<details>\s*<summary>[^\n]*guess[^\n]*</summary>(.*?)</details>", re.S)


class _Renderer(IPythonRenderer):
    """Formulas are drawn as SVG. MathJax needs a network, and MathML a font that many lack."""

    def text(self, text: str) -> str:
        """With curved quotation marks, and no line break inside an index such as y[0, 1]."""
        text = re.sub(r'(?<=[\s(])"|^"(?=\w)', "“", text).replace('"', "”").replace("'", "’")
        return super().text(re.sub(r"(?<=\d,) (?=\d+[]),])", "\N{NO-BREAK SPACE}", text))

    def inline_math(self, body: str) -> str:
        return _draw(body, inline=True)

    def block_math(self, body: str) -> str:
        return f'<span class="displayed">{_draw(body, inline=False)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def heading(self, text: str, level: int, **_: object) -> str:
        """A link may name a heading as JupyterLab does, or as GitHub does."""
        words = html.unescape(re.sub("<.*?>", "", text)).replace(" ", "-").replace("’", "'")
        name = html.escape(words)
        on_github = re.sub(r"[^\w-]", "", words.lower())
        second = f'<span id="{on_github}"></span>' if on_github != name else ""
        return f'<h{level} id="{name}">{second}{text}</h{level}>\n'

    def block_code(self, code: str, info: str | None = None) -> str:
        return code_html(code.rstrip(), python=info == "python")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """Every lesson and guide is a page in one folder. Other files are not on the site."""
        if found := re.fullmatch(r"(?:[\w.-]+/)*([\w-]+)\.(?:ipynb|md)(#.*)?", url):
            url = f"{found[1]}.html{found[2] or ''}"
        elif not re.match(r"#|\w+:", url):
            return text
        return super().link(text, url, title)


def markdown_html(source: str) -> str:
    page = MarkdownWithMath(_Renderer(escape=False)).render(source)
    return page.replace("<p><strong>Try this", '<p class="try"><strong>Try this')


def link_to_install(page: str) -> str:
    """Make the words "installed course" a link."""
    pieces = CODE_OR_LINK.split(page)
    link = r'<a href="install.html">\g<0></a>'
    for place in range(0, len(pieces), 2):  # the pieces between those are code and links
        pieces[place] = re.sub(r"installed\s+course", link, pieces[place], count=1)
    return "".join(pieces)


def code_html(source: str, hidden: Collection[int] = (), python: bool = True) -> str:
    """Each line is a block, so that it can be hidden, or wrap under its own indent."""
    lines = source.split("\n")
    if python:
        marked = highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    else:
        marked = html.escape(source)
    blocks = []
    for number, (line, coloured) in enumerate(zip(lines, marked.split("\n"), strict=False)):
        classes = "line drawing" if number in hidden else "line"
        indent = len(line) - len(line.lstrip()) + WRAP_INDENT
        blocks.append(f'<span class="{classes}" style="--indent: {indent}ch">{coloured}\n</span>')
    classes = "code drawing" if len(hidden) == len(lines) else "code"
    return f'<pre class="{classes}" translate="no">{"".join(blocks)}</pre>\n'


def _draw(latex: str, inline: bool) -> str:
    spaced = latex.replace(r"\bmod", r"\;\mathrm{mod}\;")  # ziamath leaves no room around it
    formula = ziamath.Latex(spaced, size=FORMULA_PIXELS, inline=inline)
    svg = base64.b64encode(formula.svg().encode()).decode()
    return (
        f'<img class="formula" alt="{html.escape(latex)}" src="data:image/svg+xml;base64,{svg}" '
        f'style="vertical-align: {formula.getyofst() - 1:.1f}px">'
    )
