"""`tuiplay`: the playground."""

import gc
import io
import sys
from typing import Any

import click

from tuiplay import __version__
from tuiplay.cli.options import Group, look_options, setup_options, single
from tuiplay.cli.output import has_terminal, lacks_unicode


@click.group(
    cls=Group,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`tuiplay run --help` lists the settings, such as --epsilon, that it also takes.",
)
@setup_options
@click.option("--open", "saved", metavar="FILE", type=click.Path(), help="Go on from a saved file.")
@click.option("--resume", is_flag=True, help="Go on from where the playground was last closed.")
@look_options
@click.option("--served", is_flag=True, hidden=True)
@click.version_option(__version__, prog_name="tuiplay")
@click.pass_context
def tuiplay(
    context: click.Context,
    /,
    saved: str | None,
    resume: bool,
    light: bool,
    plain: bool,
    served: bool,
    **options: Any,
) -> int:
    """A playground for reinforcement learning. With no command, it opens the playground.

    There, 2 races learners side by side, 3 sweeps a setting, and ? shows every key.
    """
    if command := context.invoked_subcommand:
        if served:
            raise ValueError("a served playground runs no commands")
        if saved or resume or light or plain or any(options.values()):
            raise ValueError(f"options go after the command: tuiplay {command} --…")
        return 0

    gc.set_threshold(10**6)  # Until `_settle`: starting makes next to no garbage.
    from tuiplay.simulation.simulation import Simulation

    given = single(options)
    if resume:
        if saved or served:
            raise ValueError("--resume goes with neither --open nor a served playground")
        from tuiplay.rules.rivals import require_used
        from tuiplay.ui.state.shelf import Shelf

        session = Shelf().resume(given.pop("algo", None))
        require_used(given, [session.player.setup.but(**given)])
        for name, value in given.items():
            session.change(name, value, session.player)
        return launch(source=session, light=light, plain=plain)
    if saved is None:
        simulation = Simulation(**given)
    else:
        simulation = Simulation.load(saved, given.pop("algo", None))
        simulation.change(**given)
    return launch(source=simulation, playing=saved is None, light=light, plain=plain, served=served)


def launch(*, plain: bool, served: bool = False, **options: Any) -> int:
    if not served and not has_terminal():
        raise ValueError("the playground needs a terminal; without one, use `tuiplay run`")

    from tuiplay.ui.app import Playground
    from tuiplay.ui.state.shelf import Shelf

    shelf, plain = None if served else Shelf(), plain or (lacks_unicode() and not served)
    app = Playground(ascii=plain, served=served, shelf=shelf, **options)
    # Worker threads share the interpreter: make them hand it back before a key press shows it.
    sys.setswitchinterval(0.001)
    sys.stdin = io.StringIO()  # A user's rule must not take the keys. Textual has the real one.
    app.call_after_refresh(_settle)
    try:
        app.run()
    finally:
        if shelf:
            shelf.put_away().join()
            click.echo(shelf.report, err=True)
    return app.return_code or 0


def _settle() -> None:
    """What starting has made is there to stay, so no key need wait while it is searched again."""
    gc.freeze()
    gc.set_threshold(50_000)
