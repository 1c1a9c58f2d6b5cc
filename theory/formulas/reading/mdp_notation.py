"""The symbols that `discounted MDP` and `episodic MDP` bring in.

An episodic table has the stages as its first axis, and values have one more, H + 1, at which they are 0.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import FormulaError
from ..formula import Variable
from ..tree import ONE, ZERO, Call, Shape, Symbol, Tree, shifted, walk
from . import shapes
from .shapes import A, H, Mismatch, S
from .survey import Head, arguments, is_parenthesis, letters, root
from .syntax import Row, Syntax

if TYPE_CHECKING:
    from .expressions import Expressions

SETS = {r"\mathcal{S}": S, r"\mathcal{A}": A}
BELLMAN = (r"\mathcal{T}", r"\hat{\mathcal{T}}")
PAIRS = Call("*", (S, A))
BEST = Call("best")  # The * of V*, in the place of a policy.

_TABLES: dict[str, Variable] = {  # By their letter. These have stages, if the MDP has.
    "r": Variable("", "real", (S, A)),
    "P": Variable("", "distribution", (S, A, S)),
    r"\pi": Variable("", "distribution", (S, A)),
}
_VECTORS = {
    "V": Variable("", "real", (S,)),
    "Q": Variable("", "real", (S, A)),
    r"\mu": Variable("", "distribution", (S,)),
}


def _stages(reader: "Expressions", more: int = 0) -> Shape:
    return (shifted(H, more),) if reader.names.setting == "episodic" else ()


def _named(reader: "Expressions", name: str, near: Syntax, shape: Shape) -> Tree:
    with reader.names.binding({}, alone=True):
        tree = reader.read(Syntax("name", near.place, name))
    if tree.shape != shape:
        expected = shapes.describe(Symbol("", (), shape))
        raise Mismatch(f"this needs {name} to be {expected}, and the facts make it {shapes.describe(tree)}")
    return tree


def _part(reader: "Expressions", letter: str, node: Syntax) -> Tree:
    name = rf"\hat{{{letter}}}" if node.text.startswith(r"\hat") else letter
    return _named(reader, name, node, _stages(reader) + _TABLES[letter].shape)


def model(reader: "Expressions", node: Syntax) -> Tree:
    """The MDP, or under a hat the second one."""
    gamma = ONE if _stages(reader) else _named(reader, r"\gamma", node, ())
    op = "hat mdp" if node.text.startswith(r"\hat") else "mdp"
    return Call(op, (_part(reader, "r", node), _part(reader, "P", node), gamma))


def is_policy(reader: "Expressions", node: Syntax) -> bool:
    first = node.factors[0]
    if not reader.names.setting or first.kind not in ("name", "operator"):
        return False
    if first.text in ("greedy", "softmax") or root(first.text) == r"\pi":
        return True
    given = reader.names.is_given(first.text) or first.text in reader.names.scope
    return given and node.kind == "name" and reader.read(node).shape[-2:] == (S, A)


def _policy(reader: "Expressions", node: Syntax) -> Tree:
    if node.kind == "mark" and node.text == "*":
        return BEST
    policy = reader.read(node)
    if policy.shape != (*_stages(reader), S, A):
        raise FormulaError(f"expected a policy, not {shapes.describe(policy)}", node.place)
    return policy


def symbol(reader: "Expressions", node: Syntax, head: Head, group: Syntax | None) -> Tree | None:
    names, letter, sup = reader.names, root(node.text), node.sup
    if sup is not None and (sup.text == "*" or is_policy(reader, sup)):
        if node.text in (letter, rf"\hat{{{letter}}}") and letter in ("V", "Q", "A", "d", "P", "r", r"\pi"):
            return _of_a_policy(reader, node, letter, _policy(reader, sup))
        if sup.text != "*":
            raise Mismatch("expected V, Q, A, d, P or r before a policy. Define anything else with :=")
    if head.stem.endswith((r"_{\max}", r"_{\min}")) or head.key() in names.claimed:
        return None
    if head.key() in ("S", "A", "H", r"\gamma") or names.size_of_letter(head.key()):
        return reader.raised(reader.member(head, Variable("")), head.power)
    if node.text == r"\pi" and head.power and head.power.text == "2" and not (group or node.sub):
        return None  # As in π²/6.
    if letter in _TABLES:
        return _table(reader, node, head, _TABLES[letter])
    sizes = [names.size_of_letter(each.place.words) for each in arguments(group)] if group else []
    if letter in _VECTORS and not (letter == r"\mu" and len(sizes) == 2):
        default = _VECTORS[letter]
    elif sizes and all(size in (S, A) for size in sizes):
        default = Variable("", "real", tuple(filter(None, sizes)))
    elif head.key() in names.variables and names.variables[head.key()].shape:
        default = names.variables[head.key()]
    else:
        return None
    return reader.raised(reader.member(head, default), head.power)


def _table(reader: "Expressions", node: Syntax, head: Head, default: Variable) -> Tree:
    """Its subscripts number its entries, but those of π_k tell policies apart."""
    default = replace(default, shape=_stages(reader) + default.shape)
    whole = reader.survey.head(replace(node, sub=None))
    lower = reader.survey.indices(node.sub) if node.sub else ()
    by_letter = lower and all(any(map(reader.names.size_of_letter, letters(each))) for each in lower)
    by_stage = (
        _stages(reader)
        and node.text not in reader.survey.subscripted_above
        and (head.lower or (lower and lower[0].text in ("1", "H")))
    )
    if by_letter or by_stage:
        tree = shapes.entry(reader.member(whole, default), [reader.index(each) for each in lower])
    elif _stages(reader) and len(head.lower) == 2:
        member = reader.member(head._replace(lower=head.lower[:1]), default)
        tree = shapes.entry(member, [reader.index(head.lower[1])])
    else:
        tree = reader.member(head, default)
    return reader.raised(tree, head.power)


def _temperature(reader: "Expressions", script: Syntax | None) -> Tree | None:
    """In a discounted MDP, a subscript τ makes a value soft."""
    if script is None or script.kind != "name" or root(script.text) != r"\tau" or _stages(reader):
        return None
    if isinstance(tree := reader.number(script), Symbol) and not tree.indices:
        reader.names.temperatures += [tree.name] * (tree.name not in reader.names.scope)
    return tree


def _of_a_policy(reader: "Expressions", node: Syntax, letter: str, policy: Tree) -> Tree:
    stages, lower = _stages(reader), list(node.sub.items if node.sub else ())
    if letter != "d" and (temperature := _temperature(reader, node.sub)):
        if letter not in ("V", "Q") and (letter, policy) != (r"\pi", BEST):
            raise Mismatch(r"expected V, Q or \pi^* with a temperature. Define anything else with :=")
        op = f"soft {letter}" if letter in ("V", "Q") else "soft policy"
        return Call(op, (model(reader, node), policy, temperature), (S,) if letter == "V" else (S, A))
    if letter in ("V", "Q", "A"):
        shape = _stages(reader, 1) + ((S,) if letter == "V" else (S, A))
        tree: Tree = Call(letter, (model(reader, node), policy), shape)
    else:
        if policy == BEST:
            policy = Call("optimal policy", (model(reader, node),), (*stages, S, A))
        if letter == "d":
            starts = [
                each for each in lower if not stages or root(each.text) in (r"\mu", r"\rho", r"\nu", "s")
            ]
            lower = [each for each in lower if each not in starts]
            start = distribution(reader, starts[0] if starts else Syntax("name", node.place, r"\mu"))
            if start.shape not in ((), (S,)):
                raise Mismatch(
                    f"expected a state or a distribution to start from, not {shapes.describe(start)}"
                )
            tree = Call("occupancy", (model(reader, node), policy, start), (*stages, S))
        elif letter in ("P", "r"):
            shape = (*stages, S, S) if letter == "P" else (*stages, S)
            tree = Call("under policy", (_part(reader, letter, node), policy), shape)
        elif node.sup and node.sup.text == "*":
            tree = policy
        else:
            raise Mismatch("expected no policy as the superscript of a policy")
    if lower and not stages:
        raise FormulaError("expected no subscript here: a discounted MDP has no stages", lower[0].place)
    return shapes.entry(tree, [reader.index(each) for each in lower]) if lower else tree


def distribution(reader: "Expressions", node: Syntax) -> Tree:
    """In an MDP, a letter that is drawn from and that no fact declares is a distribution over the states."""
    names = reader.names
    if names.setting and node.letter in (r"\rho", r"\nu") and node.text not in names.variables:
        return names.symbol(node.text, (), _VECTORS[r"\mu"])
    return reader.read(node)


def over_pairs(tree: Tree) -> Tree:
    """d^π(s, a) is d^π(s) π(a | s)."""
    match tree:
        case Call("occupancy", args):
            return Call("pair occupancy", args, (*tree.shape, A))
        case Call("entry", (Call("occupancy") as staged, stage, _)):
            return shapes.entry(over_pairs(staged), [stage])
    return tree


def multiply(left: Tree, right: Tree) -> Tree:
    """P^π, and any matrix that is made of it, also acts on a table: as a chain on the pairs (s, a)."""
    chains = [node for node in walk(left) if isinstance(node, Call) and node.op == "under policy"]
    if not (chains and left.shape == (S, S) and right.shape[:2] == (S, A)):
        is_a_row = isinstance(left, Call) and left.op == "entry" and left.args[0].shape[-3:] == (S, A, S)
        both = is_a_row and left.shape == right.shape == (S,)  # As in P(· | s, a) V.
        return shapes.inner(left, right) if both else shapes.multiply(left, right)
    match left:
        case _ if len(chains[0].shape) > 2:
            raise Mismatch("it is unclear at which stage the policy acts: write P_h V_{h+1}")
        case Call("*", (factor, rest)) if not factor.shape:
            return shapes.multiply(factor, multiply(rest, right))
        case Call("under policy", args) if right.shape == (S, A):
            return Call("next average", (*args, right), (S, A))
    return Call("on pairs", (_on_pairs(left), right), right.shape)


def _on_pairs(tree: Tree) -> Tree:
    if tree.shape != (S, S):
        return tree
    if not isinstance(tree, Call) or tree.op == "outer":
        raise Mismatch("expected only I and P^π in a matrix that acts on a table")
    args = tree.args if tree.op == "under policy" else tuple(map(_on_pairs, tree.args))
    return Call(tree.op.replace("under policy", "pair chain"), args, (PAIRS, PAIRS))


def greedy(reader: "Expressions", values: Tree, node: Syntax) -> Tree:
    if values.shape[-2:] == (S, A):
        return Call("greedy", (values,), values.shape)
    if values.shape != (S,) or reader.names.setting != "discounted":
        raise Mismatch(f"expected a Q, or in a discounted MDP a V, not {shapes.describe(values)}")
    return Call("greedy for V", (model(reader, node), values), (S, A))


def operator(reader: "Expressions", node: Syntax, row: Row) -> Tree | None:
    """A Bellman operator, with the vector or the table that follows it."""
    times = None
    if is_parenthesis(node) and len(node.parts) == 1 and node.parts[0].kind == "name":
        inner = node.parts[0]
        node, times = replace(inner, text=reader.aliases.get(inner.text, inner.text)), node.sup
    if node.text not in BELLMAN or reader.names.is_given(node.text):
        return None
    policy: Tree = BEST
    stage: Tree = ZERO
    temperature = _temperature(reader, node.sub)
    for script in filter(None, (None if temperature else node.sub, node.sup)):
        if script.text == "*" or is_policy(reader, script):
            policy = _policy(reader, script)
        elif script is node.sub and _stages(reader):
            stage = reader.number(script)
        elif script is node.sup and times is None:
            times = script
        else:
            raise FormulaError("expected a policy here", script.place)
    if _stages(reader) and stage == ZERO:
        raise Mismatch(r"expected a stage, as in \mathcal{T}_h")
    if not row or row[0].kind == "sign":
        raise Mismatch("expected a V or a Q after this operator")
    place, values = row[0].place, reader.operand(row)
    if values.shape not in ((S,), (S, A)):
        raise FormulaError(f"expected a V or a Q, not {shapes.describe(values)}", place)
    count = ONE if times is None else reader.number(times)
    op = "soft bellman" if temperature else "bellman"
    return Call(op, (model(reader, node), policy, temperature or stage, values, count), values.shape)
