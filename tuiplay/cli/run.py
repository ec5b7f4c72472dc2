"""`tuiplay run`"""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from tuiplay.cli.options import WithSettings, completing, job_options, setup_options, typed
from tuiplay.cli.output import progress, require_destinations, show, write_files
from tuiplay.engine.probes import measures
from tuiplay.experiments import KEEP

MEASURES = ("return", "length", *measures.NAMES)


@click.command(cls=WithSettings)
@click.option("--episodes", metavar="N", help="Episodes in each run.  [500]")
@click.option("--steps", metavar="N", help="Steps in each run, in place of episodes.")
@click.option(
    "--measure",
    "asked",
    multiple=True,
    metavar="NAME",
    help=f"What to plot: any of {', '.join(MEASURES)}.",
    shell_complete=completing(MEASURES),
)
@click.option("--curves", is_flag=True, help="Plot learning curves, even for 3 values or more.")
@click.option("--runs", default="1", metavar="N", help="Independent runs.  [1]")
@setup_options
@click.option(
    "--evaluate-every", default="0", metavar="N", help="Judge the greedy policy this often."
)
@click.option(
    "--keep",
    type=click.Choice(KEEP, case_sensitive=False),
    default="curves",
    help="The detail in --json and --out: every run, the same on a log axis, means by episode, "
    "or totals.  [curves]",
)
@job_options
def run(
    episodes: str | None,
    steps: str | None,
    asked: tuple[str, ...],
    curves: bool,
    runs: str,
    evaluate_every: str,
    keep: str,
    jobs: str | None,
    as_json: bool,
    out: str | None,
    plot: str | None,
    plain: bool,
    **options: Any,
) -> None:
    """Learn without a screen, over many seeds and settings.

    Repeat a setting, or give a range with both ends included, to run every combination:

    \b
      tuiplay run --algo sarsa --algo q-learning --runs 100
      tuiplay run --alpha 0.1:1:0.1 --runs 100 --out alpha.csv
    """
    from dataclasses import replace

    from tuiplay.experiments.api import overflow_words
    from tuiplay.experiments.export import document, strict_json
    from tuiplay.experiments.jobs import Job
    from tuiplay.experiments.planning import make_plan, usual_error
    from tuiplay.experiments.result_charts import chart_of, require_chart, swept_setting
    from tuiplay.worlds.loading import split_name

    sizes = {"episodes": episodes, "steps": steps, "runs": runs, "evaluate_every": evaluate_every}
    plan = make_plan(keep=keep, measures=asked, **sizes, **typed(options))
    if not (asked or as_json):  # A report is worth solving the world for, even for one setup.
        plan = replace(plan, asked=usual_error(plan.setups) or plan.asked)
    job = Job(plan, jobs)
    require_destinations(out, plot)
    if plot is not None or curves:
        require_chart(job.plan, curves)
    files = (split_name(name)[0] for name in {each.world.name for each in job.plan.setups})
    if out and Path(out).resolve() in (Path(file).resolve() for file in files):
        raise ValueError(f"{out} is the world: --out would overwrite it")
    with progress() as report, redirect_stdout(sys.stderr):  # A user's rule may print.
        sweep = job.run(report)
    results = sweep.results

    def parts(width: int) -> Iterator[Any]:
        from tuiplay.render.report.charts import chart_or_why
        from tuiplay.render.report.summary import summary
        from tuiplay.render.report.verdicts import verdict
        from tuiplay.render.report.worlds import routes

        yield from summary(results)
        yield from filter(None, [verdict(sweep)])
        yield ""
        yield from routes(results, width)
        if keep != "summary" or swept_setting(job.plan.setups):
            for name in job.plan.plotted:
                yield chart_or_why(results, name, width, curves)

    try:
        write_files(results, lambda: chart_of(results, curves=curves), out, plot)
    finally:  # A full disk must not cost the user the results too.
        if as_json:
            sys.stdout.write(strict_json(document(results)))
        else:
            show(parts, plain)
    if overflowed := [each for each in results if each.overflowed_runs and not each.setup.diverges]:
        raise click.ClickException(overflow_words(overflowed[0]))
