"""The flags that several commands share. Values stay text here: the engine is what checks them."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from fnmatch import fnmatch
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tuiplay import worlds
from tuiplay.engine import algorithms

if TYPE_CHECKING:
    from tuiplay.engine.core.settings import Setting

F = TypeVar("F", bound=Callable[..., Any])

FEW_OWNERS = 4
"""The help names the algorithms that have a setting, if they are no more than this."""
SECTIONS = {
    "Usual settings": "epsilon alpha gamma initial_q max_steps seed",
    "Exploring and decay": "exploration temperature epsilon_* alpha_*",
    "Features": "features groups tilings tiles order",
    "Settings of some algorithms": "*",
}
"""How the help groups the settings: each goes under the first heading that matches it."""


def _section(flag: click.Parameter) -> str:
    return next(
        k
        for k, names in SECTIONS.items()
        if any(fnmatch(flag.name or "", n) for n in names.split())
    )


def completing(names: Iterable[str], *, files: bool = False) -> Callable[..., list[Any]]:
    def complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        found = [CompletionItem(name) for name in names if name.startswith(typed.lower())]
        return found or [CompletionItem(typed, type="file")] * files

    return complete


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def setting_option(setting: "Setting", owners: Mapping[str, "Setting"]) -> click.Option:
    """`owners` has the setting as each algorithm declares it, for a name may have two meanings."""
    from tuiplay.engine.core.settings import FOLLOW, flag_of

    choices = [str(each).lower() for each in setting.choices]
    meanings: dict[str, list[str]] = {}
    for name, each in owners.items() or [("", setting)]:
        usual = FOLLOW if each.default is None else str(each.default).lower()
        valid = f" {each.valid[0].upper()}{each.valid[1:]}." * bool(choices)
        meanings.setdefault(f"{each.help}{valid}  [{usual}]", []).append(name)
    return click.Option(
        [flag_of(setting.name), setting.name],
        multiple=True,
        metavar="NAME" if choices else "N" if setting.whole else "X",
        help=" ".join(
            f"{', '.join(names)}: " * bool(owners) + meaning for meaning, names in meanings.items()
        ),
        shell_complete=completing(choices),
    )


class WithSettings(click.Command):
    """Has a flag for each setting of the built-ins, and of the files that --algo names.

    The rules are imported only when a flag or the help needs them.
    """

    flags: Sequence[click.Parameter] = ()

    def make_flags(self, algos: Iterable[str]) -> list[click.Parameter]:
        from tuiplay.engine.core.algorithm import built_in_settings, built_ins

        settings, rules = dict(built_in_settings()), list(built_ins())
        for name in (each for each in algos if each.lower().endswith(".py")):
            from tuiplay.rules.loading import load_algorithm

            with redirect_stdout(sys.stderr):
                rules.append(load_algorithm(name))
            settings |= rules[-1].settings
        owners = ({r.name: r.settings[k] for r in rules if k in r.settings} for k in settings)
        return [
            setting_option(each, whose if len(whose) <= FEW_OWNERS else {})
            for each, whose in zip(settings.values(), owners, strict=True)
        ]

    def get_params(self, context: click.Context) -> list[click.Parameter]:
        return [*self.params, *self.flags, *super().get_params(context)[len(self.params) :]]

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        flags, self.flags = self.flags, ()
        super().format_options(context, formatter)
        self.flags = flags
        sections: dict[str, list[tuple[str, str]]] = {}
        for flag in sorted(flags, key=lambda each: list(SECTIONS).index(_section(each))):
            if record := flag.get_help_record(context):
                sections.setdefault(_section(flag), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        words = [part for each in arguments for part in each.split("=", each.startswith("--"))]
        known = {flag for each in super().get_params(context) for flag in each.opts}
        commands = getattr(self, "commands", {})
        listed = not commands and set(words) & set(context.help_option_names)
        unknown = {each for each in words if each.startswith("--")} - known
        self.flags = ()
        if context.resilient_parsing:  # Completion must not run a user's code.
            self.flags = self.make_flags([])
        elif (listed or unknown) and not set(words[:1]) & set(commands):
            self.flags = self.make_flags(name for flag, name in pairwise(words) if flag == "--algo")
        try:
            return super().parse_args(context, arguments)
        except click.NoSuchOption as error:
            from tuiplay.engine.core.settings import flag_of, meant

            flags = (flag for each in self.get_params(context) for flag in each.opts)
            names = [flag[2:].replace("-", "_") for flag in flags if flag.startswith("--")]
            names = ["lam" if each == "lambda" else each for each in names]
            close = meant(error.option_name.lstrip("-"), names)
            hint = f" Did you mean {flag_of(close)!r}?" if close else ""
            raise click.UsageError(error.message + hint, context) from None


class Group(WithSettings, click.Group):
    pass


world_option = click.option(
    "--world",
    multiple=True,
    metavar="NAME",
    help="A built-in world, a .txt, .csv or .toml file, or gym:ID. Options follow after commas, "
    "as in cliff,slip=0.1.  [cliff]",
    shell_complete=completing(worlds.NAMES, files=True),
)
algo_option = click.option(
    "--algo",
    multiple=True,
    metavar="NAME",
    help="A built-in algorithm or a .py file.  [sarsa, or the world's own]",
    shell_complete=completing(algorithms.NAMES, files=True),
)
setup_options = together(world_option, algo_option)
ascii_option = click.option(
    "--ascii", "plain", is_flag=True, help="Draw with ASCII characters only."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
look_options = together(
    click.option("--light", is_flag=True, help="Start in the light theme."), ascii_option
)
job_options = together(
    click.option("--jobs", metavar="N", help="Cores to use.  [all]"),
    json_option,
    click.option("--out", metavar="FILE", type=click.Path(), help="Write .csv, .json or .npz."),
    click.option("--plot", metavar="FILE", type=click.Path(), help="Draw .png, .svg or .pdf."),
    ascii_option,
)


def typed(options: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """Only what the user typed, so that a world's own defaults hold for the rest."""
    return {k: tuple(_read(k, each) for each in values) for k, values in options.items() if values}


def _read(name: str, value: str) -> str:
    """A policy's table may be too long for a command line, so it can come from a file."""
    if name not in ("policy", "behaviour") or not value.lower().endswith(".json"):
        return value
    from tuiplay.engine.parts.prediction import POLICY
    from tuiplay.files import read_text
    from tuiplay.worlds.fields import place

    text = read_text(value, megabytes=32)
    with place(value):
        return POLICY.table(text)


def single(options: Mapping[str, tuple[str, ...]]) -> dict[str, Any]:
    for name, values in options.items():
        if len(values) > 1:
            raise ValueError(
                f"{name} is given {len(values)} times: only `tuiplay run` takes several. "
                "In the playground, press 2 to race learners"
            )
    return {name: values[0] for name, values in typed(options).items()}
