"""`tuiplay check`"""

import sys
from contextlib import redirect_stdout

import click

from tuiplay.cli.options import completing, json_option
from tuiplay.cli.output import show
from tuiplay.engine.algorithms import NAMES


@click.command()
@click.argument("file", type=click.Path())
@click.option(
    "--against",
    required=True,
    metavar="NAME",
    help="The built-in that it should match.",
    shell_complete=completing(NAMES),
)
@json_option
def check(file: str, against: str, as_json: bool) -> int:
    """Find the first update in which your algorithm differs from a built-in.

    Exit status 0 if they agree, and 1 if not.
    """
    from dataclasses import asdict

    from tuiplay import checker
    from tuiplay.experiments.export import strict_json

    with redirect_stdout(sys.stderr):  # The rule may print.
        verdict = checker.check(file, against)
    if as_json:
        sys.stdout.write(strict_json(asdict(verdict)))
    else:
        show(lambda _: verdict.lines())
    return 0 if verdict.passed else 1
