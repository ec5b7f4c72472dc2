"""The flags that several commands share. Values stay text here: the engine is what checks them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from tuiplay import worlds
from tuiplay.engine import algorithms
from tuiplay.engine.settings import FOLLOW, SETTINGS

F = TypeVar("F", bound=Callable[..., Any])


def completing(names: Iterable[str], *, files: bool = False) -> Callable[..., list[CompletionItem]]:
    def complete(
        context: click.Context, parameter: click.Parameter, typed: str
    ) -> list[CompletionItem]:
        found = [CompletionItem(name) for name in names if name.startswith(typed.lower())]
        return found or [CompletionItem(typed, type="file")] * files

    return complete


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def setting_option(name: str, default: str | None = None) -> Callable[[Any], Any]:
    setting = SETTINGS[name]
    usual = default or (FOLLOW if setting.default is None else setting.default)
    choices = f" One of {', '.join(setting.choices)}." * bool(setting.choices)
    return click.option(
        setting.flag,
        name,
        multiple=True,
        metavar="NAME" if setting.choices else "N" if setting.whole else "X",
        help=f"{setting.help}{choices}  [{usual}]",
        shell_complete=completing(setting.choices),
    )


world_option = click.option(
    "--world",
    multiple=True,
    metavar="NAME",
    help="A built-in world, a .txt, .csv or .toml file, or gym:ID.  [cliff]",
    shell_complete=completing(worlds.NAMES, files=True),
)
algo_option = click.option(
    "--algo",
    multiple=True,
    metavar="NAME",
    help="A built-in algorithm or a .py file.  [sarsa]",
    shell_complete=completing(algorithms.NAMES, files=True),
)
setup_options = together(world_option, algo_option, *map(setting_option, SETTINGS))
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
    return {name: values for name, values in options.items() if values}


def single(options: Mapping[str, tuple[str, ...]]) -> dict[str, Any]:
    for name, values in options.items():
        if len(values) > 1:
            raise ValueError(
                f"{name} is given {len(values)} times: only `tuiplay run` takes several"
            )
    return {name: values[0] for name, values in typed(options).items()}
