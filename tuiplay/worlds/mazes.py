"""Random mazes."""

import random


def random_maze(height: int, width: int, seed: int) -> tuple[str, ...]:
    """Corridors dug depth first from a start at the bottom left, with the goal at the top right."""
    chance = random.Random(seed)
    cells = [["#"] * width for _ in range(height)]
    cells[0][0], path = ".", [(0, 0)]
    while path:
        row, column = path[-1]
        undug = [
            (r, c)
            for r, c in ((row - 2, column), (row + 2, column), (row, column - 2), (row, column + 2))
            if 0 <= r < height and 0 <= c < width and cells[r][c] == "#"
        ]
        if not undug:
            path.pop()
            continue
        r, c = chance.choice(undug)
        cells[r][c] = cells[(row + r) // 2][(column + c) // 2] = "."
        path.append((r, c))
    # An even size leaves a last row or column undug: open a way to the corner.
    cells[-1][(width - 1) // 2 * 2] = "."
    cells[0][0], cells[-1][-1] = "S", "G"
    return tuple("".join(row) for row in reversed(cells))
