"""The kinds of value that the guards tell apart, and which of them Python's own functions give."""

from typing import Literal

Kind = Literal["str", "int", "bool", "float", "other"]
"""The first four are exactly those types. `other` is anything that is not a tuple."""

Known = frozenset[Kind] | None

STR: frozenset[Kind] = frozenset({"str"})
INT: frozenset[Kind] = frozenset({"int"})
BOOL: frozenset[Kind] = frozenset({"bool"})
FLOAT: frozenset[Kind] = frozenset({"float"})
OTHER: frozenset[Kind] = frozenset({"other"})
NUMBERS = INT | BOOL | FLOAT
SCALARS = NUMBERS | STR

OF_CONSTANTS: dict[type, Known] = {str: STR, int: INT, bool: BOOL, float: FLOAT}
OF_BUILTINS = {
    **dict.fromkeys("ascii bin chr format hex input oct repr str".split(), STR),
    **dict.fromkeys("hash id int len ord".split(), INT),
    **dict.fromkeys("all any bool callable hasattr isinstance issubclass".split(), BOOL),
    **dict.fromkeys("bytearray bytes dict dir frozenset list object open range set sorted type".split(), OTHER),
    "float": FLOAT,
}
OF_FUNCTIONS = {
    **dict.fromkeys("time.monotonic time.perf_counter time.process_time time.time".split(), FLOAT),
    **dict.fromkeys("json.dumps os.getcwd pprint.pformat time.strftime traceback.format_exc".split(), STR),
    **{f"os.path.{name}": OTHER for name in "abspath basename dirname join normpath realpath relpath".split()},
    **{f"math.{name}": FLOAT for name in "cos exp fabs fsum hypot log log10 log2 pow sin sqrt tan".split()},
    **dict.fromkeys("os.getpid os.path.getsize random.randint random.randrange".split(), INT),
    **dict.fromkeys("os.path.exists os.path.isabs os.path.isdir os.path.isfile".split(), BOOL),
    **dict.fromkeys("os.fspath os.listdir pathlib.Path re.compile re.escape re.sub uuid.uuid4".split(), OTHER),
    **dict.fromkeys("datetime.date.today datetime.datetime.now".split(), OTHER),
}
OF_STR_METHODS = {
    **dict.fromkeys("capitalize center expandtabs format join ljust lower lstrip removeprefix".split(), STR),
    **dict.fromkeys("removesuffix replace rjust rstrip strip title translate upper zfill".split(), STR),
    **dict.fromkeys("count find index rfind rindex".split(), INT),
    **dict.fromkeys("endswith isalnum isalpha isdigit islower isspace isupper startswith".split(), BOOL),
    **dict.fromkeys("encode rsplit split splitlines".split(), OTHER),
}
OF_ATTRIBUTES = {"__name__": STR, "__qualname__": STR, "__class__": OTHER, "__module__": OTHER}
OF_VARIABLES = dict.fromkeys("os.linesep os.name os.pathsep os.sep sys.platform sys.prefix sys.version".split(), STR)
