"""A continuous built-in. Its module has the `AXES`, the `ACTIONS` and a class `Motion`."""

from tuiplay.engine.envs.physics import PhysicalWorld
from tuiplay.engine.envs.stepped import Shape
from tuiplay.engine.world import Phase, World, mesh_of
from tuiplay.worlds.computed import module_with
from tuiplay.worlds.fields import Fields

KEYS = ("physics",)


def read_world(spec: Fields, name: str) -> World:
    module = module_with("Motion", spec.get("physics", ""))
    shape = Shape(len(mesh_of(module.AXES)), len(module.ACTIONS), f"{name} is continuous")
    return PhysicalWorld(
        name,
        (Phase(0, shape),),
        (module.ACTIONS,),
        box=module.AXES,
        lasting=spec.get("continuing", False),
        motion=module.Motion,
    )
