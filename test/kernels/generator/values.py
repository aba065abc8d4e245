"""Random places, calls, bytes and values of any declared type."""

from kernels.declared import Array, Bool, Bytes, Enum, Float, Int, Key, Struct, Tuple
from kernels.generator.scope import Place, any_of, exactly


def parts(type):
    match type:
        case Array():
            return [type.element]
        case Struct():
            return [field for _, field in type.fields]
        case Tuple():
            return list(type.items)
    return []


def holds(type, wanted):
    return wanted(type) or any(holds(part, wanted) for part in parts(type))


class Values:
    """A part of `Generator`."""

    def place(self, wanted, usable=lambda variable: True):
        """A variable of a wanted type, or such a part of one; None if there is none."""
        variables = [v for v in self.scope.variables if holds(v.type, wanted) and usable(v)]
        if not variables:
            return None
        # Recent variables are preferred, so that values flow through several statements.
        place = self.pick(variables[-3:] if self.chance(0.4) else variables)
        while True:
            inner = [i for i, part in enumerate(parts(place.type)) if holds(part, wanted)]
            if wanted(place.type) and (not inner or self.chance(0.5)):
                return place
            place = self.descend(place, self.pick(inner))

    def integer_variable(self):
        return self.place(any_of(Int), lambda variable: isinstance(variable.type, Int))

    def descend(self, place, position):
        match place.type:
            case Struct(fields=fields):
                name, type = fields[position]
                return place.part(f".{name}", type)
            case Tuple(items=items):
                return place.part(f"[{position}]", items[position], assignable=False)
        self.index_depth += 1
        if self.index_depth > 2:
            index = self.random.randrange(place.type.length)
        else:
            index = self.index(place.type.length, self.pick((0, 0, 0, 1)))
        self.index_depth -= 1
        return place.part(f"[{index}]", place.type.element)

    def value(self, type, depth):
        """An expression that can be stored as `type`. Arrays and structs in it are fresh."""
        match type:
            case Int():
                return self.within(type.low, type.high, depth).text
            case Float():
                return self.real(depth)
            case Bool():
                return self.boolean(depth)
            case Bytes() if not isinstance(type, Key):
                return self.bytes(depth, type.length)
        if self.chance(0.5):
            if self.chance(0.3) and depth > 0 and (call := self.call(exactly(type), depth - 1)):
                return f"copy({call})" if call.owners else call.text
            if place := self.place(exactly(type)):
                return f"copy({place})" if type.mutable else place.text
        return self.display(type, depth - 1)

    def display(self, type, depth):
        match type:
            case Key():
                return "KEY"
            case Enum():
                return f"{type}.{self.pick(type.members)}"
            case Tuple():
                return f"({', '.join(self.value(item, depth) for item in type.items)},)"
            case Struct() if self.chance(0.5):
                return f"{type}({', '.join(self.value(t, depth) for _, t in type.fields)})"
            case Struct():
                fields = (
                    f"{name}={self.value(t, depth)}" for name, t in self.shuffled(type.fields)
                )
                return f"{type}({', '.join(fields)})"
        if depth >= 0 and self.chance(0.25):
            return self.built_array(type)
        if not type.element.mutable and (type.length > 5 or self.chance(0.3)):
            return f"([{self.value(type.element, depth)}] * {type.length})"
        return f"[{', '.join(self.value(type.element, depth - 1) for _ in range(type.length))}]"

    def call(self, wanted, depth):
        """A call of a helper, with the storage that its result may lie in."""
        functions = [function for function in self.helpers if wanted(function.returns)]
        if not functions or self.index_depth > 1:
            return None
        function = self.pick(functions)
        arguments, passed = [], set()

        def usable(variable):
            return not variable.constant and (passed.isdisjoint(variable.owners) or self.reckless())

        for parameter in function.parameters:
            if parameter.type.mutable and (place := self.place(exactly(parameter.type), usable)):
                arguments.append(place.text)
                passed.update(place.owners)
            else:
                arguments.append(self.value(parameter.type, depth - 1))
        if self.chance(0.15):
            named = zip(function.parameters, arguments, strict=True)
            arguments = self.shuffled([f"{name}={argument}" for name, argument in named])
        owners = frozenset({function.name, *passed} if function.returns_argument else ())
        return Place(f"{function.name}({', '.join(arguments)})", function.returns, owners)

    def byte_order(self, signed):
        return self.pick(("'little'", "'big'")) + (", signed=True" if signed else "")

    def bytes(self, depth, length=None):
        """Bytes of the given length, or of any."""
        if length is None:
            return self.any_bytes(depth)
        place = self.place(lambda type: isinstance(type, Bytes) and (type.length or 0) >= length)
        match self.random.randrange(5):
            case 0 | 1 if place and place.type.length == length:
                return place.text
            case 0 | 1 if place:
                start = self.within(0, place.type.length - length, 0, risk=0)
                return f"{place}[{start}:{start} + {length}]"
            case 2 if length > 1 and depth > 0:
                cut = self.random.randrange(1, length)
                return f"({self.bytes(depth - 1, cut)} + {self.bytes(depth - 1, length - cut)})"
            case 3 | 2 if self.index_depth < 2:
                type = Int(length * 8, self.chance(0.3))
                number = self.fit(self.integer(depth - 1), type.low, type.high)
                return f"({number}).to_bytes({length}, {self.byte_order(type.signed)})"
        return repr(Bytes(length).sample(self.random))

    def any_bytes(self, depth):
        match self.random.randrange(6) if depth > 0 else None:
            case 0 | 1:
                return f"{self.bytes(depth - 1)}[{self.slice_bound()}:{self.slice_bound()}]"
            case 2:
                return f"({self.bytes(depth - 1)} + {self.bytes(depth - 1)})"
            case 3:
                condition = self.condition(depth - 1)
                return f"({self.bytes(depth - 1)} if {condition} else {self.bytes(depth - 1)})"
        place = self.place(any_of(Bytes)) if self.chance(0.7) else None
        return place.text if place else self.bytes(depth, self.pick((1, 2, 4, 8, 11)))

    def slice_bound(self):
        match self.random.randrange(4):
            case 0:
                return ""
            case 1:
                return self.random.randint(-9, 20)
        return self.fit(self.integer(0), 0, self.pick((3, 15, 63, 2**64 - 1, 2**128 - 1)))
