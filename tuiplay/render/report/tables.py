"""A table with a row for each result."""

from collections.abc import Callable, Iterable, Sequence

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from tuiplay.experiments.result_charts import label_of
from tuiplay.experiments.results import Result


def table_of(
    results: Iterable[Result],
    names: Sequence[str],
    headings: Iterable[str],
    figures: Callable[[Result], Iterable[str]],
) -> tuple[RenderableType, ...]:
    """After a blank line. Rows are labelled by the settings `names`, and no number is cut."""
    columns = (Column(heading, justify="right", overflow="fold") for heading in headings)
    table = Table(Column(overflow="fold"), *columns, box=None, pad_edge=False)
    for result in results:
        table.add_row(*map(Text, (label_of(result.setup, names, brief=True), *figures(result))))
    return "", table
