"""The checker's verdict on one file, laid out for a terminal."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from tuiplay.checker.sheets import printable
from tuiplay.checker.verdict import Verdict

HEADLINES = {"right": "bold green", "cannot tell": "bold yellow"}
STRESSED = {
    r"^(Likely cause|Note|Task|Stage \d+):": "bold",
    r"(?<=should become )[^,]+": "bold green",
    r"(?<=and became )\S+": "bold red",
}


def diagnosis(verdict: Verdict) -> Iterator[RenderableType]:
    """Its lines in paragraphs: the headline, the numbers, the code, and the cause."""
    headline, *rest = map(printable, verdict.lines())
    yield Text(headline, HEADLINES.get(verdict.word, "bold red"))
    if verdict.observed:
        yield Text(rest.pop(0).strip())
    code = [printable(each) for each in verdict.code]
    parts = groupby(rest, lambda line: (line.startswith("  "), line[2:] in code))
    for (indented, quoted), lines in parts:
        if verdict.difference or code:
            yield Text()
        for line in lines:
            text = Text((line.removeprefix("  ") or " ") if verdict.stages else line.strip())
            for pattern, style in ({r"^.*?line \d+:": "cyan"} if quoted else STRESSED).items():
                text.highlight_regex(pattern, style)
            yield Padding.indent(text, 2 * indented)
