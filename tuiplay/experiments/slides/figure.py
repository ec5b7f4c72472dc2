"""A Matplotlib figure that keeps our style, and that a notebook shows exactly once."""

import io
import sys
from typing import Any

import matplotlib
from matplotlib.figure import Figure

STYLE: Any = {
    "font.size": 17,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e6e6",
    "axes.formatter.useoffset": False,
    "text.parse_math": False,  # A $ in a name stays a $.
    "text.usetex": False,  # Whatever the user's matplotlibrc says.
    "axes.formatter.use_mathtext": False,
}


class Slide(Figure):
    """pyplot does not know it, so it needs no closing, and no display to be drawn."""

    _shown = False

    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(STYLE):  # Ticks are made only now.
            super().draw(renderer)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, bytes]:
        self._shown = True
        self.savefig(picture := io.BytesIO(), format="png", dpi=72)
        return {"image/png": picture.getvalue()}

    def show_after_cell(self) -> None:
        """In a notebook, unless the cell shows it by itself."""
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None

        def show() -> None:
            shell.events.unregister("post_execute", show)  # type: ignore[union-attr]
            if not self._shown:
                sys.modules["IPython.display"].display(self)

        if hasattr(shell, "kernel"):
            shell.events.register("post_execute", show)  # type: ignore[union-attr]
