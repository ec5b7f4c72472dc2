"""All that is built in, and the chapter of the book that each belongs to. It builds nothing."""

import re
import tomllib
from typing import NamedTuple

from tuiplay import experiments, lessons, worlds
from tuiplay.engine.core.algorithm import built_ins
from tuiplay.worlds.loading import spec_of


class Item(NamedTuple):
    name: str
    about: str
    chapters: set[int]


def contents() -> dict[str, list[Item]]:
    specs = {name: spec_of(name) for name in worlds.NAMES}
    texts = {name: path.read_text("utf-8") for name, path in experiments.FIGURES.items()}
    taught = {name: tomllib.loads(path.read_text("utf-8")) for name, path in lessons.FILES.items()}
    return {
        "Algorithms": [Item(each.name, each.summary, _cited(each.summary)) for each in built_ins()],
        "Worlds": [Item(k, spec["about"], {spec.get("chapter", 0)}) for k, spec in specs.items()],
        "Figures": [Item(k, v.partition("\n")[0].strip('"'), _cited(k)) for k, v in texts.items()],
        "Lessons": [Item(k, each["title"], {each["chapter"]}) for k, each in taught.items()],
    }


def _cited(text: str) -> set[int]:
    return {int(chapter) for chapter in re.findall(r"(\d+)\.\d", text)}
