"""The settings that choose features. Every rule with a step size has them, unless it says not."""

from tuiplay.engine.core.settings import Setting

TABLE = "table"
SETTINGS = {
    each.name: each
    for each in (
        Setting(
            "features",
            TABLE,
            "features",
            "A value for each state, or a weighted sum of features.",
            choices=(TABLE, "groups", "tiles", "fourier", "polynomial", "given"),
            everyday=False,
        ),
        *(
            Setting(name, usual, name, words, low, 10**7, stops=stops, everyday=False, needs=(how,))
            for name, usual, words, low, stops, how in (
                (
                    "groups",
                    10,
                    "Groups of neighbouring states, which share a value.",
                    1,
                    (1, 2, 3, 5, 10, 20, 50, 100),
                    ("features", "groups"),
                ),
                (
                    "tilings",
                    8,
                    "Tilings, each a little shifted. α is divided among them.",
                    1,
                    (1, 2, 4, 8, 16, 32, 50),
                    ("features", "tiles"),
                ),
                (
                    "tiles",
                    8,
                    "Tiles across each dimension.",
                    1,
                    (1, 2, 3, 4, 5, 6, 8, 10, 16, 32),
                    ("features", "tiles"),
                ),
                (
                    "order",
                    5,
                    "The highest frequency or power in each dimension.",
                    0,
                    (0, 1, 2, 3, 5, 7, 10, 20),
                    ("features", "fourier", "polynomial"),
                ),
            )
        ),
    )
}
