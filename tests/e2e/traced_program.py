"""Random Sway scripts, each with an interpreter that knows every variable at every statement.

A piece of the program is its text and a closure that runs it. The same seed gives the same script.
"""

import random
from dataclasses import dataclass

HEAD = """script;

struct Point { x: u64, tiny: u8, y: u64, on: bool }
struct Boxed<T> { tag: u32, item: T }
enum Shape { Dot: (), Small: u8, Line: u64, At: Point, Pair: (u64, bool) }

#[inline(never)]
fn seed(n: u64) -> u64 { asm(n: n, r) { addi r n i0; r: u64 } }
fn pick<T>(first: T, second: T, which: bool) -> T { if which { first } else { second } }
"""
MODULUS = 1_000_003
NAMES = ["a", "b", "n", "x", "x0", "total", "value", "item", "rhs", "k_1"]
TYPES = ["u64"] * 8 + ["bool", "u8", "u32", "b256", "Point", "Point", "Shape", "(u64, bool)"]
TYPES += ["[u64; 3]", "Option<u64>", "Boxed<Point>", "Option<Point>"]
# forc drops the slots of large values where it can copy them straight from where they come from.
WIDE_HEAD = """struct Ledger { count: u64, sum: u256, top: u256 }
#[inline(never)]
fn grow(n: u256) -> u256 { asm(n: n) { n: u256 } }
"""
WIDE_TYPES = ["u256"] * 8 + ["Ledger"] * 3 + ["u64", "bool", "Point", "Option<u256>", "(u256, u64)"]
FIELDS = {
    "Ledger": {"count": "u64", "sum": "u256", "top": "u256"},
    "(u256, u64)": {"0": "u256", "1": "u64"},
    "Point": {"x": "u64", "tiny": "u8", "y": "u64", "on": "bool"},
    "Boxed<Point>": {"tag": "u32", "item": "Point"},
    "(u64, bool)": {"0": "u64", "1": "bool"},
}
VARIANTS = {
    "Shape": {"Dot": None, "Small": "u8", "Line": "u64", "At": "Point", "Pair": "(u64, bool)"},
    "Option<u64>": {"None": None, "Some": "u64"},
    "Option<Point>": {"None": None, "Some": "Point"},
    "Option<u256>": {"None": None, "Some": "u256"},
}


def variant_name(kind, variant):
    return f"Shape::{variant}" if kind == "Shape" else variant


def spell(kind, parts):
    """A struct or a tuple from the texts of its fields."""
    if kind.startswith("("):
        return f"({', '.join(parts.values())})"
    return f"{kind.split('<')[0]} {{ {', '.join(f'{k}: {v}' for k, v in parts.items())} }}"


def show(kind, value):
    if kind in FIELDS:
        return spell(kind, {name: show(part, value[name]) for name, part in FIELDS[kind].items()})
    if kind in VARIANTS:
        payload = VARIANTS[kind][value[0]]
        return variant_name(kind, value[0]) + (f"({show(payload, value[1])})" if payload else "")
    if kind in ("[u64; 3]", "Vec<u64>"):
        return str(list(value))
    return f"0x{value:064x}" if kind == "b256" else str(value).lower()


@dataclass(eq=False)
class Variable:
    name: str
    kind: str
    mutable: bool = False


class Leave(Exception):
    """A break, a continue or a return."""


class Machine:
    def __init__(self):
        self.frames = []  # each maps a Variable to a list that holds its value
        self.moments = []  # (line, {name: text}, whether a statement may start here)
        self.results = {}  # by function, the text of what each call returned

    def cell(self, variable):
        return self.frames[-1][variable]

    def note(self, line, scope, starts=True):
        values = {v.name: show(v.kind, self.cell(v)[0]) for v in scope}
        self.moments.append((line, values, starts))


class Program:
    def __init__(self, seed, function_count=6, wide=False):
        self.random = random.Random(seed)
        self.wide, self.types = wide, WIDE_TYPES if wide else TYPES
        self.lines = (HEAD + WIDE_HEAD * wide).splitlines()
        self.head_length = len(self.lines)
        self.functions = []
        self.scope, self.loops, self.result, self.calls = [], 0, None, 0
        for number in range(function_count):
            self.function(f"f{number}")
        main = self.function("main")
        self.text = "\n".join(self.lines) + "\n"
        machine = Machine()
        self.returned = main(machine, [])
        self.moments, self.results = machine.moments, machine.results

    def chance(self, probability):
        return self.random.random() < probability

    def visible(self, wanted):
        innermost = {variable.name: variable for variable in self.scope}
        return [variable for variable in innermost.values() if wanted(variable)]

    def places(self, kind, mutable=False):
        """Each as its text, its variable and the fields that lead to it."""
        found = [(v.name, v, (), v.kind) for v in self.visible(lambda v: v.mutable or not mutable)]
        for text, variable, path, whole in found:
            parts = FIELDS.get(whole, {}).items()
            found += [(f"{text}.{k}", variable, (*path, k), part) for k, part in parts]
        return [place[:3] for place in found if place[3] == kind]

    def expression(self, kind, depth=2):
        places = self.places(kind)
        if places and self.chance(0.4 if depth > 0 else 0.85):
            text, variable, path = self.random.choice(places)
            return text, lambda m: read(m.cell(variable)[0], path)
        if depth > 0 and self.chance(0.12):
            (a, x), (b, y) = self.expression(kind, 0), self.expression(kind, 0)
            test, holds = self.expression("bool", depth - 1)
            form = self.random.choice(["pick({0}, {1}, {2})", "(if {2} {{ {0} }} else {{ {1} }})"])
            if "{" not in test:
                return form.format(a, b, test), lambda m: x(m) if holds(m) else y(m)
        if depth > 0 and kind in ("u64", "u256", "bool") and self.chance(0.8):
            return self.operation(kind, depth)
        return self.literal(kind, depth)

    def operation(self, kind, depth):
        of = "u256" if self.wide and kind != "u64" else "u64"
        (a, x), (b, y) = self.expression(of, depth - 1), self.expression(of, depth - 1)
        signs = {"u64": "+*^", "u256": "+*^&|", "bool": ["<", ">", "<=", "==", "!="]}[kind]
        form = f"({{}} {self.random.choice(signs)} {{}})" + f" % {MODULUS}" * (kind != "bool")
        return f"({form.format(a, b)})", lambda m: eval(form.format(x(m), y(m)))

    def literal(self, kind, depth):
        if kind in FIELDS:
            parts = {name: self.expression(part, depth - 1) for name, part in FIELDS[kind].items()}
            text = spell(kind, {name: part[0] for name, part in parts.items()})
            return text, lambda m: {name: part[1](m) for name, part in parts.items()}
        if kind in VARIANTS:
            variant, payload = self.random.choice(list(VARIANTS[kind].items()))
            if not payload:
                name = "Shape::Dot" if kind == "Shape" else f"Option::{kind[6:]}::None"
                return name, lambda m: (variant,)
            text, value = self.expression(payload, depth - 1)
            return f"{variant_name(kind, variant)}({text})", lambda m: (variant, value(m))
        if kind == "[u64; 3]":
            parts = [self.expression("u64", depth - 1) for _ in range(3)]
            return f"[{', '.join(p[0] for p in parts)}]", lambda m: tuple(p[1](m) for p in parts)
        limit = {"bool": 2, "u8": 256, "b256": 1 << 256}.get(kind, MODULUS)
        number = self.random.randrange(limit)
        value = bool(number) if kind == "bool" else number
        text = show(kind, value) + (kind if kind in ("u8", "u32") else "")
        if kind == "u256":
            return f"grow({text})" if self.chance(0.6) else f"{text}u256", lambda m: value
        return f"seed({text})" if kind == "u64" and self.chance(0.6) else text, lambda m: value

    def condition(self):
        while "{" in (found := self.operation("bool", 2))[0]:
            pass
        return found

    def emit(self, text):
        """Adds a line. Returns what notes the moment at which it is reached."""
        self.lines.append(text)
        line, scope = len(self.lines), list(self.scope)
        return lambda m, starts=True: m.note(line, scope, starts)

    def simple(self, text, action, *declared):
        reach = self.emit(text)
        self.scope += declared

        def run(m):
            reach(m)
            action(m)
            reach(m, starts=False)

        return run

    def fresh(self, kind, taken=(), mutable=False):
        return Variable(self.random.choice([n for n in NAMES if n not in taken]), kind, mutable)

    def let(self, kind=None, found=None):
        kind = kind or self.random.choice(self.types)
        text, value = found or self.expression(kind)
        variable = self.fresh(kind, mutable=self.chance(0.5))
        head = "mut " * variable.mutable + variable.name + f": {kind}" * self.chance(0.2)
        return self.simple(f"let {head} = {text};", lambda m: bind(m, variable, value(m)), variable)

    def let_tuple(self):
        text, value = self.expression("(u64, bool)")
        left = self.fresh("u64")
        right = self.fresh("bool", [left.name])

        def action(m):
            pair = value(m)
            bind(m, left, pair["0"])
            bind(m, right, pair["1"])

        return self.simple(f"let ({left.name}, {right.name}) = {text};", action, left, right)

    def assign(self):
        kind = self.random.choice(self.types)
        places = self.places(kind, mutable=True) or self.places(kind := "u64", mutable=True)
        if not places:
            return self.let("u64")
        target, variable, path = self.random.choice(places)
        text, value = self.expression(kind)
        adds = kind in ("u64", "u256") and self.chance(0.4)

        def action(m):
            cell = m.cell(variable)
            cell[0] = write(cell[0], path, value(m) + read(cell[0], path) if adds else value(m))

        return self.simple(f"{target} {'+=' if adds else '='} {text};", action)

    def call(self):
        if not self.functions or self.calls >= (2 if self.result else 9):
            return self.assign()
        self.calls += 1
        name, parameters, result, run = self.random.choice(self.functions)
        texts, cells = [], []
        for parameter in parameters:
            if parameter.mutable:
                lent = self.visible(lambda v, p=parameter: v.mutable and v.kind == p.kind)
                if not lent:
                    return self.let(parameter.kind)
                texts.append(lent[0].name)
                cells.append(lambda m, variable=lent[0]: m.cell(variable))
            else:
                text, value = self.expression(parameter.kind, 1)
                texts.append(text)
                cells.append(lambda m, value=value: [value(m)])
        line, scope = len(self.lines) + 1, list(self.scope)

        def value(m):
            returned = run(m, [cell(m) for cell in cells])
            m.note(line, scope)
            return returned

        return self.let(result, (f"{name}({', '.join(texts)})", value))

    def block(self, depth, *declared):
        outer = list(self.scope)
        self.scope += declared
        steps = [self.statement(depth) for _ in range(self.random.randint(2, 4))]
        steps.append(self.use())
        self.scope = outer
        return lambda m: [step(m) for step in steps]

    def use(self):
        """Keeps some of the variables alive."""
        kind, keep = ("u256", "grow") if self.wide else ("u64", "seed")
        parts = [self.expression(kind, 0)[0] for _ in range(3)]
        return self.simple(f"let _ = {keep}({' ^ '.join(f'({p})' for p in parts)});", lambda m: 0)

    def branch(self, depth):
        text, holds = self.condition()
        reach = self.emit(f"if {text} {{")
        yes, no = self.block(depth - 1), None
        if self.chance(0.5):
            self.emit("} else {")
            no = self.block(depth - 1)
        self.emit("}")
        return lambda m: (reach(m), yes(m) if holds(m) else no and no(m), reach(m, starts=False))

    def leave(self, _depth):
        text, holds = self.condition()
        word = self.random.choice(["break", "continue"]) if self.loops else "return"
        if word == "return" and not self.result:
            return self.assign()
        result, value = self.expression(self.result) if word == "return" else ("", lambda m: 0)
        reach = self.emit(f"if {text} {{")
        reach_jump = self.emit(f"{word} {result};")
        self.emit("}")

        def run(m):
            reach(m)
            if holds(m):
                reach_jump(m)
                raise Leave(word, value(m))

        return run

    def match(self, depth):
        kind = self.random.choice([kind for kind in VARIANTS if kind in self.types])
        if not self.places(kind):
            return self.let(kind)
        text, variable, path = self.random.choice(self.places(kind))
        reach, arms = self.emit(f"match {text} {{"), {}
        for variant, payload in VARIANTS[kind].items():
            bound = [self.fresh(payload)] if payload else []
            self.emit(variant_name(kind, variant) + "".join(f"({v.name})" for v in bound) + " => {")
            arms[variant] = bound, self.block(0, *bound)
            self.emit("},")
        self.emit("}")

        def run(m):
            reach(m)
            variant, *payload = read(m.cell(variable)[0], path)
            for bound, value in zip(arms[variant][0], payload, strict=True):
                bind(m, bound, value)
            arms[variant][1](m)
            reach(m, starts=False)

        return run

    def rounds(self, depth, *declared):
        """A loop's body, as what runs it once and tells whether to go on."""
        self.loops += 1
        body = self.block(depth - 1, *declared)
        self.loops -= 1
        self.emit("}")

        def run(m):
            try:
                body(m)
            except Leave as leave:
                return leave.args[0] == "continue"
            return True

        return run

    def loop(self, depth):
        counter, count = Variable(f"i{len(self.lines)}", "u64"), self.random.randint(2, 3)
        start = self.simple(f"let mut {counter.name} = 0;", lambda m: bind(m, counter, 0), counter)
        reach = self.emit(f"while {counter.name} < seed({count}) {{")
        advance = self.simple(
            f"{counter.name} += 1;", lambda m: bind(m, counter, m.cell(counter)[0] + 1)
        )
        body = self.rounds(depth)

        def run(m):
            start(m)
            while reach(m) or m.cell(counter)[0] < count:
                advance(m)
                if not body(m):
                    break
            reach(m, starts=False)

        return run

    def each(self, depth):
        items, item = Variable(f"v{len(self.lines)}", "Vec<u64>"), self.fresh("u64")
        create = f"let mut {items.name} = Vec::<u64>::new();"
        steps = [self.simple(create, lambda m: bind(m, items, ()))]
        self.scope.append(items)
        for _ in range(2):
            text, value = self.expression("u64")

            def push(m, value=value):
                bind(m, items, (*m.cell(items)[0], value(m)))

            steps.append(self.simple(f"{items.name}.push({text});", push))
        reach = self.emit(f"for {item.name} in {items.name}.iter() {{")
        body = self.rounds(depth, item)

        def run(m):
            for step in steps:
                step(m)
            for value in m.cell(items)[0]:
                reach(m)
                bind(m, item, value)
                if not body(m):
                    break
            reach(m)

        return run

    def statement(self, depth):
        if depth > 0 and self.chance(0.4):
            nested = [self.branch, self.branch, self.loop, self.each, self.match, self.leave]
            return self.random.choice(nested)(depth)
        return self.random.choice(
            [self.let, self.let_tuple, *[self.let, self.assign, self.call] * 2]
        )()

    def function(self, name):
        is_main, parameters = name == "main", []
        lent = ["u256", "Ledger"] if self.wide else ["u64", "Point"]
        for _ in range(0 if is_main else self.random.choice([1, 2, 3, 4, 8])):
            lends = not parameters and self.chance(0.3)
            kind = self.random.choice(lent if lends else self.types)
            parameters.append(self.fresh(kind, [p.name for p in parameters], lends))
        result = "u64" if is_main else self.random.choice(self.types)
        self.scope, self.result, self.calls = list(parameters), None if is_main else result, 0
        if not is_main and self.chance(0.3):
            self.lines.append("#[inline(never)]")
        head = ", ".join(f"{'ref mut ' * p.mutable}{p.name}: {p.kind}" for p in parameters)
        enter = self.emit(f"fn {name}({head}) -> {result} {{")
        depth = 0 if self.wide and self.chance(0.5) else 2
        steps = [self.statement(depth) for _ in range(self.random.randint(1, 5))]
        steps += [self.call() for _ in range(9 * is_main)] + [self.use()]
        text, value = self.expression(result)
        reach, close = self.emit(text), self.emit("}")

        def run(m, cells):
            m.frames.append(dict(zip(parameters, cells, strict=True)))
            try:
                enter(m)
                for step in [*steps, reach, close]:
                    step(m)
                returned = value(m)
            except Leave as leave:
                returned = leave.args[1]
            m.frames.pop()
            m.results.setdefault(name, []).append(show(result, returned))
            return returned

        self.functions.append((name, parameters, result, run))
        return run


def bind(machine, variable, value):
    machine.frames[-1].setdefault(variable, [None])[0] = value


def read(value, path):
    return read(value[path[0]], path[1:]) if path else value


def write(whole, path, value):
    return whole | {path[0]: write(whole[path[0]], path[1:], value)} if path else value
