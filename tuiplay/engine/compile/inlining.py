"""How the engine's own functions are compiled: only what a kernel uses, and only to be inlined."""

import sys
from types import FunctionType, SimpleNamespace
from typing import Any, ClassVar

from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import IRProcessing

from tuiplay.engine.compile.blocks import Block

CODE = sys._getframe().f_code
UNNEEDED = "with_lifting", "inline_closure_likes", "nopython_rewrites"
"""Numba's passes for what the engine never writes: `with`, comprehensions, sums of arrays."""


class InlineOnlyCompiler(Compiler):  # type: ignore[misc]
    _pipelines: ClassVar[list[Any]] = []
    """One serves all functions."""

    def compile_extra(self, function: FunctionType) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        if not self._pipelines:
            pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
            pipeline.passes = [each for each in pipeline.passes if each[0].name() not in UNNEEDED]
            pipeline.add_pass_after(_WriteConstants, IRProcessing)
            pipeline.finalize()
            self._pipelines.append(pipeline)
        return self._pipelines


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    """Optimizing and assembling each function alone would double the wait."""

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


@register_pass(mutates_CFG=False, analysis_only=False)
class _WriteConstants(FunctionPass):  # type: ignore[misc]
    """Puts in the values of Fixed flags, so that what they switch off is never even typed."""

    _name = "write_constants"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        known: dict[str, Any] = {}
        for block in state.func_ir.blocks.values():
            for each in block.find_insts(ir.Assign):
                value, name = each.value, each.target.name
                if isinstance(value, ir.Arg):
                    known[name] = state.args[value.index]
                elif isinstance(value, ir.Var):
                    known[name] = known.get(value.name)
                elif getattr(value, "op", "") == "getattr":
                    owner = known.get(value.value.name)
                    if isinstance(owner, Block) and value.attr in owner.fields:
                        known[name] = owner.typeof(value.attr)
                        if type(constant := owner.constants.get(value.attr)) is bool:
                            each.value = ir.Const(constant, value.loc, False)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True
