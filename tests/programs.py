"""Small random programs in which a few names are bound, rebound, read and freed in every way that Python has."""

import contextlib
import gc
import io
import textwrap
import warnings

PRELUDE = """\
from contextlib import nullcontext, suppress
def log(*values, budget=[60]):
    budget[0] -= 1
    if budget[0] < 0:
        raise SystemExit
    print(*[v if isinstance(v, (int, str)) else getattr(v, "__module__", type(v).__name__) for v in values])
    return len(values)
"""
FINALISER = """\
class Held:
    def __del__(self, print=print):
        print("freed")
"""
NAMES = ["a", "b", "c"]


class Generator:
    def __init__(self, rng):
        self.rng = rng
        self.has_finaliser = rng.random() < 0.2
        self.reflects = rng.random() < 0.15

    def program(self):
        body = self.block(0, "module", self.rng.randint(3, 7))
        return PRELUDE + (FINALISER if self.has_finaliser else "") + body

    def name(self):
        return self.rng.choice(NAMES)

    def value(self):
        number = self.rng.randint(1, 99)
        choices = [number, number, f"log({number})", self.name(), f"[{self.name()}]", f"lambda: log({self.name()})"]
        choices += [f"({self.name()} := {number})", f"[{self.name()} for {self.name()} in (1,)]", "1 // 0", "None"]
        return self.rng.choice(choices + ["Held()"] * 4 * self.has_finaliser)

    def block(self, depth, scope, size=None):
        return "".join(self.statement(depth, scope) for _ in range(size or self.rng.randint(1, 3)))

    def statement(self, depth, scope):
        rng, name = self.rng, self.name()

        def body(kind=scope):
            return textwrap.indent(self.block(depth + 1, kind), "    ")

        def read():
            return f"with suppress(Exception):\n    log({rng.choice([name, name, f'{name}()'])})\n"

        simple = [
            read,
            read,
            lambda: f"{name} = {self.value()}\n",
            lambda: f"{name} = {self.value()}\n",
            lambda: f"{name} = {self.name()} = {self.value()}\n",
            lambda: f"{name}, {self.name()} = {self.value()}, 2\n",
            lambda: f"import {rng.choice(['math', 'cmath'])} as {name}\n",
            lambda: f"from {rng.choice(['math', 'cmath'])} import sqrt as {name}, exp as {self.name()}\n",
            lambda: f"log({rng.randint(1, 99)})\n",
            lambda: rng.choice([f"del {name}\n", f"{name} += 1\n", "'text'\n", f"{name}: int\n", "raise KeyError\n"]),
        ]
        if scope == "function":
            simple.append(lambda: rng.choice([f"return {name}\n", "return\n"]))
        if self.reflects:
            simple.append(lambda: rng.choice([f"log({name!r} in locals())\n", f"log(eval({name!r}))\n"]))
        declaration = rng.choice(["", "", "", "", f"    global {self.name()}\n", f"    nonlocal {self.name()}\n"])
        call = "with suppress(Exception):\n    log(run())\n"
        compound = [
            lambda: f"def {name}():\n{declaration}    log()\n{body('function')}",
            lambda: f"def run():\n{declaration}    log()\n{body('function')}{call}",
            lambda: f"def run():\n    log()\n{body('function')}{body('function')}{call}",
            lambda: f"class {name}:\n{body('class')}",
            lambda: f"if {rng.choice(['log()', 'log(0)'])}:\n{body()}" + rng.choice(["", f"else:\n{body()}"]),
            lambda: (
                f"for {rng.choice([name, 'i'])} in range({rng.randint(0, 2)}):\n{body()}"
                + rng.choice(["", "    if log(0):\n        continue\n" + body(), "    break\n", f"else:\n{body()}"])
            ),
            lambda: f"try:\n{body()}except Exception as {name}:\n{body()}" + rng.choice(["", f"finally:\n{body()}"]),
            lambda: f"try:\n{body()}finally:\n{body()}",
            lambda: f"with {rng.choice(['nullcontext(1)', 'suppress(Exception)'])} as {name}:\n{body()}",
            lambda: f"match log(0):\n    case {rng.randint(0, 1)} as {name}:\n{textwrap.indent(body(), '    ')}",
        ]
        return rng.choice(simple if depth > 2 or rng.random() < 0.55 else compound)()


def program(rng):
    while True:
        text = Generator(rng).program()
        with contextlib.suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
            compile(text, "program", "exec")
            if not output(text).endswith(("RecursionError", "SystemExit")):
                return text


def output(text):
    """What the program prints until it ends, and the type of the error that ends it."""
    stream = io.StringIO()
    space = {"__name__": "program", "print": lambda *values: print(*values, file=stream)}
    gc.disable()  # When cycles are collected is timing.
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(compile(text, "program", "exec"), space)
        return stream.getvalue()
    except (Exception, SystemExit) as error:
        return f"{stream.getvalue()}{type(error).__name__}"
    finally:
        space.clear()
        gc.collect(0)
        gc.enable()
