"""Text with facts in braces, such as {a.route}. It can quote declared facts, and nothing else."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from tuiplay.engine.core.settings import unknown

BRACES = re.compile(r"\{\{|\}\}|\{[^{}\n]*\}|[{}]")
FACT = re.compile(r"\{\s*(\w+)(?:\.(\w+))?((?:\[\d{1,9}\])*)\s*\}")
LITERAL = {"{{": "{", "}}": "}"}


def declared(facts: type) -> dict[str, str]:
    """The facts of a class, each with what it means."""
    return {
        name: each.__doc__.splitlines()[0]
        for name, each in vars(facts).items()
        if isinstance(each, property) and each.__doc__ and not name.startswith("_")
    }


def quoted(template: str) -> list[str]:
    return [each for each in dict.fromkeys(BRACES.findall(template)) if each not in LITERAL]


def require_declared(field: str, names: Collection[str], facts: type) -> None:
    """`names` may come before the dot. A letter has these facts, and any other stands alone."""
    if not (found := FACT.fullmatch(field)):
        raise ValueError(
            f"{field} is not a fact: write one as {{a.name}}, with no format after it, "
            "and a brace of your own twice"
        )
    name, fact, indices = found.groups()
    if name in declared(facts) and not fact:
        raise ValueError(f"{field} needs a learner's letter, as in {{a.{name}}}")
    if name == "tables" and name not in names:
        raise ValueError("{tables} is for a stage of two to four learners, with no sweep")
    if name not in names:
        raise unknown("learner", name, names)
    if len(name) > 1:
        if fact or indices:
            raise ValueError(f"{{{name}}} stands alone")
    elif fact not in declared(facts):
        raise unknown("fact", fact or "", declared(facts))
    elif getattr(facts, fact).fget.__annotations__["return"] is str:
        if indices:
            raise ValueError(f"{fact} takes no number in brackets")
    elif not indices:
        raise ValueError(f"{fact} needs numbers in brackets: {declared(facts)[fact]}")


def require_no_facts(text: str) -> None:
    """For a text that is shown as it is written, braces and all."""
    for found in FACT.finditer(text):
        if found[1] == "tables" or (found[2] and found[1].lower() in "abcd"):
            raise ValueError(f"{found[0]} would be shown unfilled: facts go in explain and yours")


def require_meaning(field: str, facts: Mapping[str, Any]) -> None:
    found = FACT.fullmatch(field)
    assert found
    name, fact, _ = found.groups()
    if fact and name in facts and (why := facts[name].objection(fact)):
        raise ValueError(f"{field} has no meaning here: {why}")


def value_of(field: str, facts: Mapping[str, Any]) -> str:
    found = FACT.fullmatch(field)
    assert found
    name, fact, indices = found.groups()
    require_meaning(field, facts)
    try:
        value = getattr(facts[name], fact) if fact else facts[name]
        for index in re.findall(r"\d+", indices):
            value = value[int(index)] if not isinstance(value, str) else None
    except Exception as error:  # A fact may be asked of any learner in any world.
        outside = indices and isinstance(error, IndexError)
        why = "is outside the table" if outside else "cannot be told of this learner in this world"
        raise ValueError(f"{field} {why}") from error
    if not isinstance(value, str):
        raise ValueError(f"{field} has the wrong count of numbers in brackets")
    if value == "–":
        raise ValueError(f"{field} has no value for this learner in this world")
    return value


def filled(template: str, facts: Mapping[str, Any], lacking: str | None = None) -> str:
    """`lacking` stands in for a fact that cannot be told, which is otherwise an error."""
    values = dict(LITERAL)
    for field in quoted(template):
        try:
            values[field] = value_of(field, facts)
        except ValueError:
            if lacking is None:
                raise
            values[field] = lacking
    return BRACES.sub(lambda found: values[found[0]], template)
