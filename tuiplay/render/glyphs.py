"""Every character beyond ASCII that is drawn, and its ASCII stand-in.

None of them is one that terminals turn into a wide emoji.
"""

ARROWS = {
    (-1, 0): "↑",
    (0, 1): "→",
    (1, 0): "↓",
    (0, -1): "←",
    (-1, 1): "◥",
    (1, 1): "◢",
    (1, -1): "◣",
    (-1, -1): "◤",
    (0, 0): "o",
}
MARKERS = "●■▲◆×+"
BARS = "▁▂▃▄▅▆▇█"
BRAILLE = 0x2800

_STAND_INS = {
    "^": "↑▴▲",
    ">": "→▸›≥",
    "v": "↓▾",
    "<": "←◂‹≤",
    "/": "◥√",
    "\\": "◤",
    "L": "◣",  # A stroke has no head, so the two that point down go by their corners.
    "J": "◢",
    "-": "↔‾─┄−–—▔⁻",
    "=": "═━",
    "|": "↕║╿│┃┊▏▎▍▌▋▊▉▕",
    "+": "┏┓┗┛╭╮╰╯┤┬┴├┌┐└┘±",
    "o": "●°",
    "#": "■█▇▆",
    "*": "◆•",
    "x": "×",
    ".": "·…",
    ":": "░▒▅▄",
    "_": "▁▂▃",
    "'": "′’‘▀",
    '"': "“”„«»▵",  # Wind must not pass for an arrow.
    ";": "▿",
    "~": "≈⇄",
    "!": "≠",
    "S": "Σ",
    **dict(zip("egldp0DTrs", "εγλδπ₀Δθρσ", strict=True)),
    **dict(zip("456789bm", ("₄⁴", "₅", "₆⁶", "₇", "₈", "⁹", "β", "μ"), strict=True)),
    **dict(zip("aknt123", ("αₐ", "κᵏₖ", "ⁿₙ", "τᵗ", "₁¹", "₂²", "₃³"), strict=True)),
}


def _braille_stand_in(dots: int) -> str:
    upper, lower = dots & 0b00011011, dots & 0b11100100
    return " '.:"[bool(upper) + 2 * bool(lower)]


ASCII = {ord(glyph): plain for plain, glyphs in _STAND_INS.items() for glyph in glyphs}
ASCII |= {BRAILLE + dots: _braille_stand_in(dots) for dots in range(256)}


def to_ascii(text: str) -> str:
    """The same width in ASCII. Other characters can only come from a user's names, and stay."""
    return text.translate(ASCII)
