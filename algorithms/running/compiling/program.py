"""Methods in machine code, with a `self` whose numbers can change. It uses private parts of numba."""

import re
from collections import namedtuple
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import extending, types
from numba.core import errors, imputils, ir
from numba.core.typing.templates import AttributeTemplate

from ...._base.errors import InputError
from ...._base.machine_code import codes_in
from . import method_of, names_in
from .rewriting import DRAWS_GLOBALLY

_serial = count()


class Program(NamedTuple):
    act: Callable[..., int]
    observe: Callable[..., None]
    entries: dict[str, Callable[..., Any]]  # The same two for calls from Python, with their types settled.
    pack: Callable[..., Any]  # Makes `self` of the attributes.
    cells: dict[str, str]  # The dtype of each attribute that is a number.
    draws_globally: bool


class Self(types.NamedTuple):  # type: ignore[misc]
    """A tuple of arrays. One with no axis is a cell, which is read and assigned to as its number."""

    members: dict[str, Any]


class Uncounted(extending.models.TupleModel):  # type: ignore[misc]
    """The learner keeps its arrays alive. Counting references to them all would cost more than a step."""

    def traverse(self, builder: Any) -> list[Any]:
        return []

    def contains_nrt_meminfo(self) -> bool:
        return False


def is_cell(member: Any) -> bool:
    return isinstance(member, types.Array) and member.ndim == 0


@extending.infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Self

    def generic_resolve(self, this: Self, name: str) -> Any:
        member: Any = this.members.get(name)
        return member.dtype if is_cell(member) else member


def _get(context: Any, builder: Any, this: Self, value: Any, name: str) -> Any:
    member, item = this.members[name], builder.extract_value(value, list(this.members).index(name))
    if is_cell(member):
        return context.unpack_value(
            builder, member.dtype, context.make_array(member)(context, builder, item).data
        )
    return imputils.impl_ret_borrowed(context, builder, member, item)


def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    """`self.q += …` assigns an array to itself, which is all that can be allowed of one."""
    this, (whole, value) = signature.args[0], arguments
    if not isinstance(member := this.members[name], types.Array):
        raise InputError(f"self.{name} cannot be assigned to in a @compiled class")
    array = context.make_array(member)
    held = array(context, builder, builder.extract_value(whole, list(this.members).index(name))).data
    if is_cell(member):
        context.pack_value(builder, member.dtype, value, held)
        return
    with builder.if_then(builder.icmp_unsigned("!=", held, array(context, builder, value).data)):
        advice = f"a @compiled class must change its arrays in place: write self.{name}[:] = …"
        context.call_conv.return_user_exc(builder, InputError, (advice,))


extending.lower_getattr_generic(Self)(_get)
extending.lower_setattr_generic(Self)(_set)


def compile_class(kind: type, members: dict[str, Any]) -> Program:
    try:
        return _compile(kind, members)
    except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
        raise InputError(
            f"{kind.__name__} is @compiled, and numba cannot compile it: {_cause(error)}"
        ) from None


def _compile(kind: type, members: dict[str, Any]) -> Program:
    jit = numba.njit(_nrt=True, nogil=True, boundscheck=True, error_model="numpy", forceinline=True)
    methods = {name: jit(function) for name in names_in(kind) if (function := method_of(kind, name))}
    codes = [code for method in methods.values() for code in codes_in(method.py_func.__code__)]
    DRAWS_GLOBALLY.update(dict.fromkeys(codes, False))
    # numba remembers the type of a named tuple by its name, so no two may share one.
    pack = namedtuple(f"self_{next(_serial)}", members, rename=True)  # type: ignore[misc]
    own: Any = type(kind.__name__, (Self,), {"members": members})
    extending.register_model(own)(Uncounted)
    this = own(list(members.values()), pack)
    extending.typeof_impl.register(pack, lambda *_: this)
    for name, method in methods.items():
        if isinstance(getattr(kind, name), property):
            extending.overload_attribute(own, name)(_property(method))
        else:
            extending.overload_method(own, name, jit_options={"forceinline": True})(_via(method))
    entries = {
        "act": methods["act"].compile((this, types.int64)),
        "observe": methods["observe"].compile((this, types.int64, types.int64, types.float64, types.int64)),
    }
    if not isinstance(action := methods["act"].nopython_signatures[0].return_type, types.Integer):
        raise InputError(f"the action that act() returns must be an integer, not a {action}")
    if wider := {name: cell for method in methods.values() for name, cell in _outgrown(method, this)}:
        return _compile(kind, members | wider)
    cells = {name: str(member.dtype) for name, member in members.items() if is_cell(member)}
    return Program(
        methods["act"], methods["observe"], entries, pack, cells, any(map(DRAWS_GLOBALLY.get, codes))
    )


def _via(method: Any) -> Callable[..., Any]:
    return lambda self, *arguments: lambda self, *arguments: method(self, *arguments)


def _property(method: Any) -> Callable[..., Any]:
    return lambda self: lambda self: method(self)


def _outgrown(method: Any, this: Any) -> Iterator[tuple[str, Any]]:
    """`self.total = 0` holds fractions after `self.total += reward`, where numba would cut them off."""
    for overload in method.overloads.values():
        typed = overload.type_annotation
        for line in typed.calltypes:
            if isinstance(line, ir.SetAttr) and is_cell(this.members.get(line.attr)):
                held, given = this.members[line.attr].dtype, types.unliteral(typed.typemap[line.value.name])
                if (both := np.result_type(str(held), str(given))) != str(held):
                    yield line.attr, types.Array(numba.from_dtype(both), 0, "C")


def _cause(error: Exception) -> str:
    """numba's first reason, with the call that it lacks, and the innermost line that it quotes."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    if missing := re.findall(r"Unknown attribute '(\w+)' of type self_", text):
        reason = f"self.{missing[0]} must be set in __init__ to a number or an array, or be a plain method"
    elif calls := re.findall(r">>> (?!<lambda>|operation)(.*)", text):
        reason = f"it has no {calls[-1]}"
    else:
        lines = (line.strip() for line in text.splitlines())
        reason = next(line for line in lines if line and not line.startswith(("Failed in", "- Resolution")))
    places = re.findall(r'File "(?:[^"]*[/\\])?([^"]*)", (line \d+)', text)
    theirs = [f"{file}, {line}" for file, line in places if file not in ("program.py", "arithmetic.py")]
    return reason + "".join(f" ({place})" for place in theirs[:1])
