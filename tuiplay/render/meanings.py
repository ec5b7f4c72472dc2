"""How to read each kind of drawing. A picture adds what it shows of its own world."""

MAP = (
    "Arrows are each cell's greedy actions, and the bold line is the route that they make. The "
    "greener a cell, the higher its value, as the scale under the map shows. · is untried and + is "
    "a tie."
)
TABLE = (
    "Each row is a state, with a number for each of its actions: the greener, the higher. ▸ marks "
    "the greedy actions, and · is untried."
)
CHARTS = (
    "A policy gives each action a tint or a sign, and + is a tie. Values are greener where they "
    "are higher. · is untried, and charts called exact are from the solver. Where two states share "
    "a cell, a bright half stands for @."
)
FIELD = (
    "A chart spans the world's states: @ is the agent, and the dots its path. The greener a point, "
    "the higher its number, as the scale below shows. Violet points share tiles with the agent, "
    "and so share what it learns. With more than two axes, a chart is a slice through the agent."
)
