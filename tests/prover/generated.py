"""Makes programs out of the idioms, versions of them with an idiom or two written in another way, and mutants."""

import ast
import random
import re
import textwrap
import warnings

from idioms import EXPRESSIONS, HELPERS, OF_COROUTINES, OF_GENERATORS, STATEMENTS
from world import Probe, World

HEAD = """\
import contextlib
K = 3
state = 0
g, h, tick, MODE, Probe = GIVEN
class Oops(Exception):
    pass
def bump(_):
    global state
    state += 1
"""
VARIABLES = ("a", "b", "x", "x", "y", "z")
ERRORS = ("KeyError", "ValueError", "LookupError", "Exception", "StopIteration", "NameError", "Oops")


class Program:
    """The same seed gives the same parts, whichever idioms are `switched` to another form."""

    def __init__(self, seed, switched=()):
        self.random, self.switched, self.idioms = random.Random(seed), dict(switched), 0
        kind = self.random.choice(["plain"] * 4 + ["generator", "coroutine"])
        self.statements = STATEMENTS + {"generator": OF_GENERATORS, "coroutine": OF_COROUTINES}.get(kind, []) * 4
        start = 'x, y = a, b\nn, s, out, d = len(str(a)) - 5, str(b), [], {"a": b}\n'
        start += "z = 0\n" if self.random.random() < 0.7 else "if a:\n    z = 0\n"
        end = self.random.choice(["return x", "return x, y, z, n, s, out, d", "return g(out, y)"])
        body = f"{start}{self.block(2, False)}\n{self.block(1, False)}\n{end}"
        helpers = "".join(text for name, text in HELPERS.items() if f"{name}(" in body)
        self.text = f"{HEAD}{helpers}{'async ' * (kind == 'coroutine')}def f(a, b):\n{textwrap.indent(body, '    ')}\n"

    def block(self, depth, in_loop):
        if in_loop and self.random.random() < 0.2:
            return f"if {self.expression(0)}:\n    {self.random.choice(['break', 'continue'])}"
        if depth == 0:
            return self.random.choice(["g({})", "h({})", "x = {}", "y = {}", "out.append({})", "return {}"]).format(
                self.expression(self.random.choice((0, 0, 1)))
            )
        return self.idiom(self.random.choice(self.statements), depth, in_loop)

    def expression(self, depth, names=VARIABLES):
        if depth == 0 or self.random.random() < 0.4:
            name = self.random.choice(names)
            return self.random.choice([name, name, name, f"{name}.p", f"g({name})", f"h({name})"])
        return f"({self.idiom(self.random.choice(EXPRESSIONS), depth, False, names)})"

    def idiom(self, group, depth, in_loop, names=VARIABLES):
        number, self.idioms = self.idioms, self.idioms + 1
        form = group[(self.random.randrange(len(group)) + self.switched.get(number, 0)) % len(group)]
        is_statement = group not in EXPRESSIONS
        makers = {
            "v": lambda: self.random.choice(names),
            "w": lambda: self.random.choice(names),
            "E": lambda: self.random.choice(ERRORS),
            "i": lambda: self.expression(0, ("i", "i", "i", *names[:3])),
        }
        for hole in sorted(set(re.findall(r"[$@]\w", "".join(group)))):
            if hole[0] == "$":
                text = makers.get(hole[1], lambda: self.expression(1 if is_statement else depth - 1, names))()
                form = form.replace(hole, text.replace('"', "'") if 'f"' in form else text)
            else:
                text = self.block(self.random.randrange(depth), in_loop or hole == "@L")
                form = re.sub(f"( *){hole}", lambda found, text=text: textwrap.indent(text, found[1]), form)
        return form


def compiled(text):
    """None if the parts do not fit together."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(text, "m.py", "exec")
    except SyntaxError:
        return None


def pair(seed):
    """A program, and one that may or may not do the same."""
    choice, old = random.Random(seed), Program(seed)
    switched = {choice.randrange(old.idioms): choice.randrange(1, 6) for _ in range(choice.choice((1, 1, 2)))}
    new = Program(seed, switched).text
    if compiled(new) and choice.random() < 0.4:
        new = mutant(new, choice)
    return (old.text, new) if choice.random() < 0.7 else (new, old.text)


def mutant(text, choice):
    """Moves, drops or changes one thing. No loop loses its `tick()`, by which it ends."""
    tree = ast.parse(text)
    function = tree.body[-1]
    nodes = [node for node in ast.walk(function) if not isinstance(node, ast.While) or "tick" in ast.unparse(node.test)]
    blocks = [
        block
        for node in nodes
        for name in ("body", "orelse", "finalbody")
        if _is_block(block := getattr(node, name, 0))
    ]
    block = choice.choice(blocks)
    place = choice.randrange(len(block))
    names = [node for node in nodes if isinstance(node, ast.Name) and node.id in (*VARIABLES, "t", "i")]
    match choice.randrange(6):
        case 0:
            block[place] = ast.Pass()
        case 1:
            block[place : place + 2] = block[place : place + 2][::-1]
        case 2 if len(inner := getattr(block[place], "body", ())) > 1 and not isinstance(block[place], ast.While):
            block.insert(*choice.choice([(place, inner[0]), (place + 1, inner[-1])]))
            inner.pop(0 if block[place] is inner[0] else -1)
        case 3 if place and hasattr(block[place - 1], "body"):
            block[place - 1].body.append(block.pop(place))
        case 4:
            old, new = choice.choice(names).id, choice.choice(("fresh", "fresh", *VARIABLES))
            for name in names:
                name.id = new if name.id == old else name.id
        case _:
            choice.choice(names).id = choice.choice(VARIABLES)
    return text[: text.rindex("\n", 0, text.index("def f("))] + f"\n{ast.unparse(function)}\n"


def _is_block(value):
    return isinstance(value, list) and value


def log_of(code, seed, replace=None, **options):
    """What a run of the program's `f` does. `replace` is given the module's names, and gives what to run for it."""
    world = World(seed, **options)
    mode = world.random.choice([None, 1])
    names = {"__name__": "m", "GIVEN": (Probe(world, "g"), Probe(world, "h"), Probe(world, "tick"), mode, Probe)}
    exec(code, names)
    world.later.append(names["bump"])
    return world.run(replace(names) if replace else names["f"], Probe(world, "a"), world.anything())
