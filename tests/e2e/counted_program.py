"""A random Sway library with tests, and the coverage that interpreting it gives.

Each part of the program is written as text, and returned as a Python function that does the same.
"""

import random
from collections import Counter, defaultdict

HEAD = """library;

pub enum Shape { Dot: (), Line: u64, Pair: (u64, u64) }
pub struct Box { pub low: u64, pub high: u64 }
pub trait Weigh {
    fn weight(self) -> u64;
}"""


class Failure(Exception):
    pass


class Leave(Exception):
    """A `return` with its value, a `break` or a `continue`."""


def fail():
    raise Failure


def leave(*how):
    raise Leave(*how)


class Program:
    def __init__(self, seed, size=12):
        self.random = random.Random(seed)
        self.source = HEAD.split("\n")
        self.counts = Counter()
        self.parts = defaultdict(list)  # by line: the counters of which the busiest is its count
        self.choices = defaultdict(list)  # by line: the counters of its branches
        self.entries = {}  # by function: its line
        self.callable = []
        self.serial = 0
        self.add_helpers()
        for number in range(size):
            self.add_function(f"f{number}")
        for number in range(size):
            self.add_test(f"t{number}")
        self.text = "\n".join(self.source) + "\n"

    def differences(self, found):
        """Where a file as `lcov.cover` gives it has other counts, and where it has none."""
        lines = {line: max(self.counts[it] for it in parts) for line, parts in self.parts.items()}
        expected = {
            "lines": lines,
            "functions": {name: lines[line] for name, line in self.entries.items()},
            "ways": {line: [self.counts[it] for it in ways] for line, ways in self.choices.items()},
        }
        wrong, unknown = [], []
        for kind, table in expected.items():
            for key in table.keys() | found[kind].keys():
                right, shown = table.get(key), found[kind].get(key)
                if kind == "ways":
                    right, shown = Counter(right), Counter(shown)
                if shown != right:
                    is_left_out = shown < right if kind == "ways" else shown is None
                    (unknown if is_left_out else wrong).append((kind, key, right, shown))
        return wrong, unknown

    def counter(self, table):
        """A new counter on the line that is written next."""
        self.serial += 1
        key = self.serial
        table[len(self.source) + 1].append(key)
        return lambda: self.counts.update([key])

    def name(self):
        self.serial += 1
        return f"v{self.serial}"

    def write(self, depth, text):
        self.source.append("    " * depth + text)

    def branching(self, test):
        ways = [self.counter(self.choices) for _ in range(2)]
        reached = self.counter(self.parts)

        def run(env):
            outcome = bool(test(env))
            reached()
            ways[outcome]()
            return outcome

        return run

    def small_function(self, name, head, value, compute, depth=0):
        self.entries[name] = len(self.source) + 1
        entered = self.counter(self.parts)
        self.write(depth, head + " {")
        begun = self.counter(self.parts)
        self.write(depth + 1, value)
        self.write(depth, "}")
        return lambda *arguments: (entered(), begun(), compute(*arguments))[2]

    def add_helpers(self):
        add = self.small_function
        self.hide = add("hide", "fn hide(x: u64) -> u64", "asm(r: x) { r: u64 }", lambda x: x)
        self.limit = add("limit", "pub fn limit() -> u64", "7", lambda: 7)
        add("idle", "pub fn idle() -> u64", "8", None)
        self.boxed = add(
            "boxed", "fn boxed(x: u64) -> Box", "Box { low: x, high: 3 }", lambda x: (x, 3)
        )
        self.write(0, "impl Weigh for Box {")
        self.box_weight = add(
            "Box::weight", "fn weight(self) -> u64", "self.low", lambda b: b[0], 1
        )
        self.write(0, "}")
        self.write(0, "impl Weigh for u64 {")
        self.word_weight = add("u64::weight", "fn weight(self) -> u64", "2", lambda _: 2, 1)
        self.write(0, "}")
        self.write(0, "impl Weigh for bool {")
        add("bool::weight", "fn weight(self) -> u64", "1", None, 1)
        self.write(0, "}")
        self.weigh = add(
            "weigh", "fn weigh<T>(it: T) -> u64 where T: Weigh", "it.weight()", lambda f, x: f(x)
        )

    def number(self, names, depth=2):
        """The text of a u64 that stays small, and its value."""
        kind = self.random.choice(["name"] * 4 + ["constant"] + depth * ["sum", "call", "rare"])
        if kind == "name":
            name = self.random.choice(names)
            return name, lambda env: env[name]
        if kind == "constant":
            constant = self.random.randrange(9)
            return str(constant), lambda env: constant
        (a, left) = self.number(names, depth - 1)
        if kind == "rare":
            return self.rare_number(names, a, left)
        (b, right) = self.number(names, depth - 1)
        if kind == "call" and self.callable and self.random.random() < 0.5:
            name, function = self.random.choice(self.callable)
            return f"{name}({a}, {b})", lambda env: function(left(env), right(env))
        return f"(({a} + {b}) % 11)", lambda env: (left(env) + right(env)) % 11

    def rare_number(self, names, a, value):
        kind = self.random.randrange(5)
        if kind == 0:
            return f"(({a} + limit()) % 9)", lambda env: (value(env) + self.limit()) % 9
        if kind == 1:
            return f"weigh(boxed({a}))", lambda e: self.weigh(self.box_weight, self.boxed(value(e)))
        if kind == 2:
            return f"weigh::<u64>({a})", lambda env: self.weigh(self.word_weight, value(env))
        if kind == 3:
            return f"boxed({a}).low", lambda env: self.boxed(value(env))[0]
        text, test = self.condition(names, 0)
        test = self.branching(test)
        return f"(if {text} {{ {a} }} else {{ 4 }})", lambda env: value(env) if test(env) else 4

    def condition(self, names, depth=1):
        if depth and self.random.random() < 0.3:
            (a, left), (b, right) = self.condition(names, depth - 1), self.condition(names, 0)
            left = self.branching(left)
            if self.random.random() < 0.5:
                return f"({a} && {b})", lambda env: left(env) and right(env)
            return f"{a} || {b}", lambda env: left(env) or right(env)
        text, value = self.number(names, depth)
        bound = self.random.randrange(1, 9)
        return self.random.choice(
            [
                (f"{text} < {bound}", lambda env: value(env) < bound),
                (f"{text} >= {bound}", lambda env: value(env) >= bound),
                (f"{text} % 2 != 0", lambda env: value(env) % 2 != 0),
                (f"!({text} == {bound})", lambda env: value(env) != bound),
            ]
        )

    def block(self, depth, names, in_loop):
        names = list(names)
        # A release build may fail on a choice between ways that have no effect.
        steps = [self.counted(self.assign, depth, names, in_loop)]
        for _ in range(self.random.randint(0, 2)):
            steps.append(self.statement(depth, names, in_loop))
        if depth > 1 and self.random.random() < 0.25:
            steps.append(self.counted(self.jump, depth, names, in_loop))
        return lambda env: [step(env) for step in steps]

    def counted(self, write, *arguments):
        begun = self.counter(self.parts)
        step = write(*arguments)
        return lambda env: (begun(), step(env))

    def statement(self, depth, names, in_loop):
        kinds = [self.let, self.let, self.assign, self.check]
        if depth < 4:
            kinds += [self.branch, self.branch, self.match, self.if_let, self.loop]
        return self.counted(self.random.choice(kinds), depth, names, in_loop)

    def let(self, depth, names, _):
        (text, value), name = self.number(names), self.name()
        self.write(depth, f"let {name}: u64 = {text};")
        names.append(name)
        return lambda env: env.update({name: value(env)})

    def assign(self, depth, names, _):
        text, value = self.number(names)
        self.write(depth, f"sum = (sum + {text}) % 11;")
        return lambda env: env.update(sum=(env["sum"] + value(env)) % 11)

    def check(self, depth, names, _):
        text, value = self.number(names, 1)
        bound = self.random.randrange(20)
        test = self.branching(lambda env: value(env) != bound)
        forms = ['require({} != {}, "no");', "assert({} != {});", "assert_ne({}, {});"]
        self.write(depth, self.random.choice(forms).format(text, f"{bound}u64"))
        return lambda env: test(env) or fail()

    def jump(self, depth, names, in_loop):
        kind = self.random.choice(["return"] * 3 + ["revert"] + in_loop * 3 * ["break", "continue"])
        text, value = self.number(names, 1) if kind == "return" else ("", lambda env: None)
        self.write(depth, "revert(1);" if kind == "revert" else f"{kind} {text};")
        return lambda env: fail() if kind == "revert" else leave(kind, value(env))

    def branch(self, depth, names, in_loop, opening=""):
        text, test = self.condition(names)
        test = self.branching(test)
        self.write(depth, f"{opening}if {text} {{")
        then = self.block(depth + 1, names, in_loop)
        otherwise = self.otherwise(depth, names, in_loop)
        return lambda env: then(env) if test(env) else otherwise(env)

    def otherwise(self, depth, names, in_loop):
        kind = self.random.randrange(4)
        if kind == 0:
            return self.counted(self.branch, depth, names, in_loop, "} else ")
        step = list
        if kind == 1:
            self.write(depth, "} else {")
            step = self.block(depth + 1, names, in_loop)
        self.write(depth, "}")
        return step

    def shape(self, names):
        """A Shape, whose variant is the number that is returned modulo 3."""
        name = self.random.choice(names)
        tests = [self.branching(lambda env, n=n: env[name] % 3 == n) for n in (0, 1)]
        text = f"(if {name} % 3 == 0 {{ Shape::Dot }} else if {name} % 3 == 1 "
        text += f"{{ Shape::Line({name}) }} else {{ Shape::Pair(({name}, 1)) }})"
        return text, lambda env: (tests[0](env) or tests[1](env), env[name])[1]

    def if_let(self, depth, names, in_loop):
        (text, value), name = self.shape(names), self.name()
        test = self.branching(lambda env: env.update({name: value(env)}) or env[name] % 3 == 1)
        self.write(depth, f"if let Shape::Line({name}) = {text} {{")
        then = self.block(depth + 1, [*names, name], in_loop)
        otherwise = self.otherwise(depth, names, in_loop)
        return lambda env: then(env) if test(env) else otherwise(env)

    def patterns(self, names):
        """What is matched, its value, and each pattern with its test."""
        kind = self.random.randrange(3)
        if kind == 0:
            arms = [("Shape::Dot", 0), ("Shape::Line(_)", 1), ("Shape::Pair((_, _))", 2)]
            return *self.shape(names), [(it, lambda x, n=n: x % 3 == n) for it, n in arms]
        text, value = self.number(names, 1)
        if kind == 1:
            arms = [("0", [0]), ("1 | 2 | 7", [1, 2, 7]), ("3", [3]), ("_", range(999))]
            return text, value, [(it, set(among).__contains__) for it, among in arms]
        name = self.random.choice(names)
        arms = [("(0, 0)", lambda x: x == (0, 0)), ("(1, _)", lambda x: x[0] == 1)]
        arms += [("(0, 1) | (2, 2)", lambda x: x in [(0, 1), (2, 2)]), ("_", bool)]
        return f"({text} % 3, {name} % 3)", lambda env: (value(env) % 3, env[name] % 3), arms

    def match(self, depth, names, in_loop):
        text, value, patterns = self.patterns(names)
        ways = [self.counter(self.choices) for _ in patterns]
        yields = self.random.random() < 0.5
        self.write(depth, f"{'sum += ' * yields}match {text} {{")
        arms = []
        for (pattern, fits), way in zip(patterns, ways, strict=True):
            taken = self.counter(self.parts)
            if yields:
                result, compute = self.number(names, self.random.randrange(2))
                self.write(depth + 1, f"{pattern} => {result},")
                body = lambda env, compute=compute: env.update(sum=env["sum"] + compute(env))  # noqa: E731
            else:
                self.write(depth + 1, f"{pattern} => {{")
                body = self.block(depth + 2, names, in_loop)
                self.write(depth + 1, "},")
            arms.append((fits, way, taken, body))
        self.write(depth, "};")

        def run(env):
            subject = value(env)
            _, way, taken, body = next(arm for arm in arms if arm[0](subject))
            way(), taken(), body(env)

        return run

    def loop(self, depth, names, _):
        name, bound = self.name(), self.random.choice([it for it in names if it != "sum"])
        is_for = self.random.random() < 0.3
        if is_for:
            self.write(depth, f"let mut all_{name} = Vec::new(); all_{name}.push({bound});")
        else:
            self.write(depth, f"let mut {name}: u64 = 0;")
        test = self.branching(lambda env: env["round" + name] < (1 if is_for else env[bound] % 4))
        head = f"for {name} in all_{name}.iter()" if is_for else f"while {name} < {bound} % 4"
        self.write(depth, head + " {")
        advanced = list if is_for else self.counter(self.parts)
        if not is_for:
            self.write(depth + 1, f"{name} += 1;")
        body = self.block(depth + 1, [*names, name], True)
        self.write(depth, "}")

        def run(env):
            env["round" + name] = 0
            while test(env):
                advanced()
                env["round" + name] += 1
                env[name] = env[bound] if is_for else env["round" + name]
                try:
                    body(env)
                except Leave as left:
                    if left.args[0] == "break":
                        break
                    if left.args[0] == "return":
                        raise

        return run

    def add_function(self, name):
        if self.random.random() < 0.3:
            self.write(0, "#[inline(never)]")
        self.entries[name] = len(self.source) + 1
        entered = self.counter(self.parts)
        self.write(0, f"pub fn {name}(a: u64, b: u64) -> u64 {{")
        begun = self.counter(self.parts)
        self.write(1, "let mut sum: u64 = 0;")
        body = self.block(1, ["a", "b", "sum"], False)
        ended = self.counter(self.parts)
        self.write(1, "sum")
        self.write(0, "}")

        def call(a, b):
            env = {"a": a, "b": b, "sum": 0}
            entered(), begun()
            try:
                body(env)
            except Leave as left:
                return left.args[1]
            ended()
            return env["sum"]

        self.callable.append((name, call))

    def add_test(self, name):
        calls = [
            (*self.random.choice(self.callable[:-1]), *self.random.choices(range(11), k=2))
            for _ in range(self.random.randint(1, 3))
        ]
        is_hidden = self.random.random() < 0.8
        self.write(0, "#[test]")
        self.write(0, f"fn {name}() {{")
        for callee, _, a, b in calls:
            arguments = f"hide({a}), hide({b})" if is_hidden else f"{a}, {b}"
            self.write(1, f"assert({callee}({arguments}) < 999);")
        self.write(0, "}")
        try:
            for _, function, a, b in calls:
                function(*map(self.hide if is_hidden else int, (a, b)))
        except Failure:
            pass
