"""Groups of ways to write nearly the same thing. Some of a group do the same, and some differ subtly.

`$1` is an expression, `$v` and `$w` are variables, `$E` is an exception class and `$i` an expression about `i`.
`@1` is a block, and `@L` a loop's body. `n` holds an int, `s` a str, `out` a list and `d` a dict.
"""


def _groups(text):
    return [[form.strip("\n") for form in group.split("\n--\n")] for group in text.strip("\n").split("\n====\n")]


EXPRESSIONS = [
    [form.strip() for form in line.split("  |  ")]
    for line in """
g($1)  |  g(*[$1])  |  g(*($1,), **{})  |  h($1)
g($1, k=$2)  |  g($1, **{"k": $2})  |  g(k=$2, *[$1])  |  g($1, **dict(k=$2))
$1.m($2)  |  getattr($1, "m")($2)  |  $1.m(*$2)
$1.p  |  getattr($1, "p")  |  $1.q
$1[$2]  |  $1[$2,]  |  $1[$2:]  |  $1[$2::]  |  $1[slice($2, None)]
$1 + $2  |  $2 + $1  |  $1 - -$2
not $1 in $2  |  $1 not in $2  |  False if $1 in $2 else True
not $1 is $2  |  $1 is not $2  |  $2 is not $1
not $1 == $2  |  $1 != $2  |  $2 != $1
$v == 1  |  1 == $v  |  $v == 1.0  |  $v == True  |  $v in (1,)  |  $v is True
$v < 2  |  2 > $v  |  not $v >= 2  |  $v <= 1
$1 < $v < $2  |  $1 < $v and $v < $2
$v == None  |  $v is None  |  None is $v  |  not $v
not ($1 and $2)  |  not $1 or not $2  |  not $1 and not $2  |  False if $1 and $2 else True
$v or $1  |  $v if $v else $1  |  $1 if not $v else $v
$1 and $2 and $3  |  ($1 and $2) and $3  |  $1 and ($2 and $3)
($1 and $2) or $3  |  $2 if $1 else $3  |  $1 and ($2 or $3)
True if $1 else False  |  bool($1)  |  not not $1  |  $1
$1 if $2 else $3  |  $3 if not $2 else $1  |  ($3, $1)[bool($2)]
list($i for i in $1)  |  [$i for i in $1]  |  [*($i for i in $1)]  |  [$i for i in list($1)]  |  list([$i for i in $1])
[$i for i in $1 if i if $2]  |  [$i for i in $1 if i and $2]  |  [$i for i in $1 if $2 and i]
[(i, j) for i in $1 for j in i]  |  [(i, k) for i in $1 for k in i]  |  [(i, i) for i in $1 for i in i]
[i for i in $1]  |  list($1)  |  [*$1]  |  list(i for i in $1)
set($i for i in $1)  |  {$i for i in $1}  |  set([$i for i in $1])  |  {*($i for i in $1)}
dict((i, $i) for i in $1)  |  {i: $i for i in $1}  |  dict([(i, $i) for i in $1])
any($i for i in $1)  |  any([$i for i in $1])  |  not all(not $i for i in $1)  |  all($i for i in $1)
sum($i for i in $1)  |  sum([$i for i in $1])  |  sum(($i for i in $1), 0)  |  sum(($i for i in $1), 1)
tuple($i for i in $1)  |  tuple([$i for i in $1])  |  (*[$i for i in $1],)
sorted(n + j for j in (2, 1))  |  sorted([n + j for j in (2, 1)])  |  sorted([n + j for j in [1, 2]])
g($i for i in $1)  |  g([$i for i in $1])  |  g(($i) for i in iter($1))  |  g(*($i for i in $1))
g(lambda i: $i)  |  g(lambda j: $1)  |  g(lambda i, v=$v: $i)
g([lambda _: i for i in $1])  |  g([lambda _: j for j in $1])  |  g([lambda _, i=i: i for i in $1])
g(*[lambda _: (i, $v) for i in $1])  |  g(*[lambda _: (j, $v) for j in $1])  |  g(*[lambda _: (i, $w) for i in $1])
[$1, $2]  |  list(($1, $2))  |  [$1] + [$2]  |  [*[$1], $2]  |  ($1, $2)
[$1] + $2  |  [$1, *$2]
out + [$1]  |  [*out, $1]  |  list(out) + [$1]
{$1, $2}  |  set([$1, $2])  |  set(($1, $2))  |  {$2, $1}
{"k": $1, "j": $2}  |  dict(k=$1, j=$2)  |  dict([("k", $1), ("j", $2)])  |  {**{"k": $1}, "j": $2}
{$1: $2, **d}  |  {**{$1: $2}, **d}  |  {**d, $1: $2}
$1 in [$2, $3]  |  $1 in ($2, $3)  |  $1 in {$2, $3}
n in (1, 2)  |  n == 1 or n == 2  |  n in {1, 2}  |  1 <= n <= 2  |  n in [1, 3]
$v in d.keys()  |  $v in d  |  $v in list(d)
d.get(s)  |  d.get(s, None)  |  d[s] if s in d else None  |  d[s]
d.get($v, $w)  |  d[$v] if $v in d else $w
"%s-%r" % ($1, $2)  |  f"{$1!s}-{$2!r}"  |  f"{$1}-{$2!r}"  |  "{!s}-{!r}".format($1, $2)  |  str($1) + "-" + repr($2)
"{} {:>4}".format($v, $1)  |  f"{$v} {$1:>4}"  |  "{0} {1:>4}".format($v, $1)  |  "{1} {0:>4}".format($1, $v)
"%d %s" % (n, s)  |  f"{n} {s}"  |  f"{n:d} {s:s}"  |  " ".join([str(n), s])  |  f"{n} {s!r}"  |  f"{n}" + " " + s
"%5s|%-3d" % (s, n)  |  f"{s:>5}|{n:<3}"  |  f"{s:5}|{n:3}"  |  f"{s:>5}|{n:<3d}"
"%s" % $v  |  "%s" % ($v,)  |  str($v)  |  f"{$v}"  |  f"{$v!s}"  |  format($v)
s.startswith("a") or s.startswith("b")  |  s.startswith(("a", "b"))  |  s.startswith(("a",))
"-".join(str(i) for i in $1)  |  "-".join([str(i) for i in $1])  |  "-".join([f"{i!s}" for i in $1])
n + 1  |  1 + n  |  n + True  |  n + 1.0  |  n - -1  |  n + K
n > 0  |  n >= 1  |  not n <= 0  |  0 < n  |  n != 0  |  bool(n)
not s  |  s == ""  |  len(s) == 0  |  not out  |  s is None
min($1, $2)  |  min($2, $1)  |  max($1, $2)
isinstance($v, int) or isinstance($v, str)  |  isinstance($v, (int, str))  |  isinstance($v, (int,))
3  |  K  |  1 + 2  |  3.0  |  state
($v := $1)  |  ($w := $1)  |  $1
len(out)  |  len([*out])  |  len(d)
g(out)  |  g(list(out))  |  g(out[:])  |  g(out, d)
""".strip().splitlines()
]

STATEMENTS = _groups("""
$v = $1
--
t = $1
$v = t
--
$v = $w = $1
--
$v: int = $1
====
g($1, $2)
--
t = $1
g(t, $2)
--
t = $2
g($1, t)
--
$v = $2
g($1, $v)
====
$v = $1
$w = $2
--
$v, $w = $1, $2
--
$w = $2
$v = $1
====
$v, *$w = $1
--
[$v, *$w] = $1
--
$v, $w = $1
====
$v = $v + $1
--
$v += $1
====
n = n + 1
--
n += 1
--
n -= 1
====
s = s + str($1)
--
s += str($1)
--
s = f"{s}{$1!s}"
====
a.p = a.p + $1
--
a.p += $1
--
setattr(a, "p", a.p + $1)
====
$1[$2] += $3
--
$1[$2] = $3
--
del $1[$2]
====
out.append($1)
out.append($2)
--
out.extend([$1, $2])
--
out += [$1]
out += ($2,)
--
out = out + [$1, $2]
====
d[$1] = $2
--
d.update({$1: $2})
--
d = {**d, $1: $2}
====
d["k"] = $1
--
d = {"k": $1}
--
d["j"] = $1
====
if $1:
    @1
else:
    @2
--
if not $1:
    @2
else:
    @1
--
t = $1
if t:
    @1
else:
    @2
--
if $1:
    @1
@2
====
if $1:
    if $2:
        @1
--
if $1 and $2:
    @1
--
t = $1 and $2
if t:
    @1
--
if not (not $1 or not $2):
    @1
====
if $1:
    @1
elif $2:
    @1
--
if $1 or $2:
    @1
====
if $1:
    @1
    return $2
else:
    @2
--
if $1:
    @1
    return $2
@2
====
if $1:
    $v = $2
else:
    $v = $3
--
$v = $2 if $1 else $3
--
$v = $3
if $1:
    $v = $2
====
if $1:
    @1
    @3
else:
    @2
    @3
--
if $1:
    @1
else:
    @2
@3
--
t = False
if $1:
    t = True
if t:
    @1
if not t:
    @2
@3
====
if $v is None:
    @1
if $v is None:
    @2
--
if $v is None:
    @1
    @2
====
if MODE is None:
    g($1)
else:
    h($2)
--
g($1) if MODE is None else h($2)
--
g($1)
====
if $1:
    return True
return False
--
return bool($1)
--
return $1
====
if $1:
    raise $E($2)
--
if $1:
    t = $2
    raise $E(t)
--
if $1:
    raise $E($2) from None
====
if $1:
    raise $E()
--
if $1:
    raise $E
--
assert not $1
====
assert $1, $2
--
if not $1:
    raise AssertionError($2)
--
assert $1
====
for $v in $1:
    if $2:
        @L
--
for $v in $1:
    if not $2:
        continue
    @L
--
for $v in $1:
    if not $2:
        break
    @L
--
for $v in list($1):
    if $2:
        @L
====
for $v in $1:
    @L
else:
    @1
--
for $v in $1:
    @L
@1
--
for t in $1:
    $v = t
    @L
else:
    @1
====
n = 0
for $v in $1:
    g(n)
    n += 1
--
for n, $v in enumerate($1):
    g(n)
--
for t, $v in enumerate($1, 0):
    g(t)
====
for $v in d.keys():
    g($v)
--
for $v in d:
    g($v)
====
for $v in [$1, $2]:
    @L
--
for $v in ($1, $2):
    @L
====
out = []
for i in $1:
    if $2:
        out.append($i)
--
out = [$i for i in $1 if $2]
--
out = list($i for i in $1 if $2)
--
out = []
out.extend($i for i in $1 if $2)
====
d = {}
for i in $1:
    d[i] = $i
--
d = {i: $i for i in $1}
====
$v = False
for i in $1:
    if $i:
        $v = True
        break
--
$v = any($i for i in $1)
--
$v = any([$i for i in $1])
====
while tick() and $1:
    @L
--
while True:
    if not (tick() and $1):
        break
    @L
--
while tick():
    if not $1:
        break
    @L
====
while tick():
    @L
else:
    @1
--
while tick():
    @L
@1
====
try:
    @1
    @2
except $E:
    @3
--
try:
    @1
except $E:
    @3
else:
    @2
--
try:
    @1
    @2
except ($E,):
    @3
--
@1
try:
    @2
except $E:
    @3
====
try:
    @1
except KeyError:
    @2
except ValueError:
    @2
--
try:
    @1
except (KeyError, ValueError):
    @2
--
try:
    @1
except (LookupError, ValueError):
    @2
====
try:
    @1
except $E as $v:
    @2
--
try:
    @1
except $E as error:
    $v = error
    @2
--
try:
    @1
except $E:
    @2
====
try:
    @1
except $E as error:
    @2
    raise error
--
try:
    @1
except $E:
    @2
    raise
--
try:
    @1
except $E as error:
    @2
    raise $E from error
====
try:
    $v = $1
except:
    $v = $2
--
try:
    $v = $1
except BaseException:
    $v = $2
--
try:
    $v = $1
except Exception:
    $v = $2
--
t = True
try:
    $v = $1
    t = False
except:
    pass
if t:
    $v = $2
====
try:
    @1
except $E:
    pass
--
with contextlib.suppress($E):
    @1
====
try:
    @1
finally:
    @2
--
@1
@2
--
try:
    @1
except BaseException:
    @2
    raise
else:
    @2
====
try:
    g($1)
except* KeyError as $v:
    h($v)
except* $E:
    h($2)
--
try:
    g($1)
except* KeyError as error:
    h(error)
except* $E:
    h($2)
--
try:
    g($1)
except KeyError as $v:
    h($v)
except $E:
    h($2)
====
with $1 as $v:
    with $2:
        @1
@2
--
with $1 as $v, $2:
    @1
@2
--
with $1 as $v, $2:
    @1
    @2
====
with $1:
    $v = $2
return $v
--
with $1:
    return $2
--
with $1:
    $v = $2
    return $v
====
match $v:
    case 1 | "a":
        @1
    case None:
        @2
--
if $v == 1 or $v == "a":
    @1
elif $v is None:
    @2
--
if $v in (1, "a"):
    @1
elif $v is None:
    @2
====
match a.shape:
    case [$v, *_] if $1:
        @1
    case {"k": $w, **t}:
        g(t)
    case int() | str():
        @2
--
match a.shape:
    case ($v, *_):
        if $1:
            @1
    case {"k": $w, **t}:
        g(t)
    case int() | str():
        @2
--
match a.shape:
    case ($v, *_) if $1:
        @1
    case {"k": $w, **rest}:
        g(rest)
    case int():
        @2
    case str():
        @2
====
match a.shape:
    case [*_, $v]:
        g($v)
    case Probe(p=$v, q=1):
        @1
--
match a.shape:
    case [*t, $v]:
        g($v)
    case Probe(q=1, p=$v):
        @1
====
def inner(i):
    return $i
g(inner)
--
def inner(i):
    t = $i
    return t
g(inner)
--
def inner(i, v=$v):
    return $i
g(inner)
====
def change(i):
    nonlocal x
    x = $i
g(change)
--
def change(i):
    nonlocal x
    t = $i
    x = t
g(change)
--
def change(i):
    x = $i
g(change)
====
$v = g(b, $1)
--
def step(i):
    return g(b, i)
$v = step($1)
--
$v = twice($1, b)
--
step = lambda: g(b, $1)
$v = step()
====
if not $v:
    $w = None
else:
    $w = $v.p
--
$w = part($v)
--
$w = part(value=$v, default=0)
====
class Box:
    p = $1
    q = [i for i in $2]
    __r = p
g(Box)
--
class Box(object):
    p = $1
    q = list(i for i in $2)
    __r = p
g(Box)
--
class Box:
    p = t = $1
    q = [i for i in $2]
    __r = t
g(Box)
====
del $v
--
$v = None
--
pass
====
$v = state
g($1)
h($v)
--
g($1)
h(state)
--
$v = state
g($1)
h(state)
""")

OF_GENERATORS = _groups("""
$v = yield $1
--
t = $1
$v = yield t
--
yield $1
====
for i in $1:
    yield i
--
yield from $1
--
yield from (i for i in $1)
====
yield g($v)
yield $v
--
yield from both($v)
--
both($v)
""")

OF_COROUTINES = _groups("""
$v = await $1
--
t = $1
$v = await t
--
$v = await fetch($1)
====
async with $1 as $v:
    async with $2:
        @1
--
async with $1 as $v, $2:
    @1
====
out = []
async for i in $1:
    out.append($i)
--
out = [$i async for i in $1]
====
async for $v in $1:
    @L
--
async for t in $1:
    $v = t
    @L
""")

HELPERS = {
    "twice": "def twice(i, j):\n    return g(j, i)\n",
    "part": "def part(value, default=None):\n    if not value:\n        return default\n    return value.p\n",
    "both": "def both(i):\n    yield g(i)\n    yield i\n",
    "fetch": "async def fetch(i):\n    return await i\n",
}
