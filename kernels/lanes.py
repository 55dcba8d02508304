"""A SIMD value type for Numba: one value holds WIDTH timelines, so a kernel reads like scalar code.

Operators work lane by lane and broadcast scalars; `where` replaces `if`. Kinds never mix silently:
integer lanes times 0.75 is a typing error. The named functions also take plain scalars, which they treat
as one 32-bit lane, so a rule is written once for both kinds of kernel. `lanes.pyi` lists the interface.
"""

import operator

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, models, register_model
from numba.np.arrayobj import populate_array


def _register_lanes():
    """How many 32-bit lanes one of the target CPU's vector registers holds."""
    features = config.CPU_FEATURES or ""
    if config.CPU_NAME is None and config.CPU_FEATURES is None:
        features = binding.get_host_cpu_features().flatten()
    return 16 if "+avx512f" in features else 8 if "+avx2" in features else 4


WIDTH = 4 * _register_lanes()  # Four registers spread a step's fixed cost. With more, they spill to memory.
# Without AVX-512's mask registers, LLVM would pack and unpack a mask of single bits at every branch.
_MASKS_ARE_WORDS = WIDTH < 64


class Ints:
    """Signed 32-bit lanes. Arithmetic wraps."""

    scalar, element = types.int32, ir.IntType(32)


class Floats:
    """32-bit real lanes."""

    scalar, element = types.float32, ir.FloatType()


class Totals:
    """64-bit real lanes, for sums that must stay exact through a long fight."""

    scalar, element = types.float64, ir.DoubleType()


class Mask:
    """A truth value per lane: one bit, or a word of equal bits."""

    scalar, element = types.boolean, ir.IntType(32 if _MASKS_ARE_WORDS else 1)


class Lanes(types.Type):
    """The Numba type of all four kinds."""

    def __init__(self, kind):
        self.kind = kind
        self.bitwidth = WIDTH * getattr(kind.scalar, "bitwidth", 1)
        super().__init__(f"{kind.__name__}{WIDTH}")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager, lanes):
        super().__init__(manager, lanes, ir.VectorType(lanes.kind.element, WIDTH))

    def as_data(self, builder, value):
        """Behind a fence, or LLVM turns `x = where(lanes, y, x)` into a masked store, which is slow on AMD."""
        return value if self.fe_type.kind is Mask else _fenced(builder, value)


_REAL = (Floats, Totals)
_NUMBERS = (Ints, *_REAL)


def _kind_of(operand):
    if isinstance(operand, Lanes):
        return operand.kind
    for family, kind in ((types.Boolean, Mask), (types.Integer, Ints), (types.Float, Floats)):
        if isinstance(operand, family):
            return kind
    return None


def _common_kind(*operands):
    """The kind that the operands share, or None. Only a scalar adapts, and only to become real."""
    fixed = {operand.kind for operand in operands if isinstance(operand, Lanes)}
    loose = {_kind_of(operand) for operand in operands if not isinstance(operand, Lanes)}
    for kind in (Mask, *_NUMBERS):
        if fixed <= {kind} and loose <= ({Ints, Floats} if kind in _REAL else {kind}):
            return kind
    return None


def _type(kind, *operands):
    return Lanes(kind) if any(isinstance(operand, Lanes) for operand in operands) else kind.scalar


def _shaped(element, like):
    return ir.VectorType(element, WIDTH) if isinstance(like.type, ir.VectorType) else element


def _constant(number, like):
    return ir.Constant(like.type, [number] * WIDTH if isinstance(like.type, ir.VectorType) else number)


def _fenced(builder, lanes):
    """The same lanes, with their origin hidden from the optimizer."""
    real = builder.bitcast(lanes, _shaped(Floats.element, lanes)) if lanes.type.element == Ints.element else lanes
    return builder.bitcast(_llvm_call(builder, "llvm.arithmetic.fence", real.type, real), lanes.type)


def _is_words(mask):
    return _MASKS_ARE_WORDS and isinstance(mask.type, ir.VectorType)


def _to_mask(builder, bits):
    if _is_words(bits):
        return _fenced(builder, builder.sext(bits, _shaped(Mask.element, bits)))
    return bits


def _to_bits(builder, mask):
    if _is_words(mask):
        return builder.icmp_signed("<", mask, ir.Constant(mask.type, None))
    return mask


def _convert(context, builder, value, source, target):
    if not isinstance(target, Lanes):
        return context.cast(builder, value, source, target)
    if isinstance(source, Lanes):
        return value
    empty = ir.Constant(context.get_value_type(target), None)
    value = context.cast(builder, value, source, target.kind.scalar)
    first = builder.insert_element(empty, builder.sext(value, target.kind.element), Ints.element(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(Ints.element, WIDTH), None))


def _lane_by_lane(emit, operands, accepts, gives=None):
    """The signature and code of `emit(builder, kind, *values)`, or None if the kinds do not fit."""
    kind = _common_kind(*operands)
    if kind not in accepts:
        return None

    def generate(context, builder, signature, args):
        shared = _type(kind, *signature.args)
        values = (_convert(context, builder, *pair, shared) for pair in zip(args, signature.args, strict=True))
        return emit(builder, kind, *values)

    return _type(gives or kind, *operands)(*operands), generate


def _define_operator(python_operators, emit, accepts, gives=None):
    # Lowered in place: an `overload` would compile a function for every pair of operand types.
    class Template(AbstractTemplate):
        def generic(self, operands, _):
            fits = any(isinstance(operand, Lanes) for operand in operands)
            found = fits and _lane_by_lane(emit, operands, accepts, gives)
            return found[0] if found else None

    def generate(context, builder, signature, args):
        return _lane_by_lane(emit, signature.args, accepts, gives)[1](context, builder, signature, args)

    scalars = (types.Number, types.Boolean)
    shapes = [(Lanes,), (Lanes, Lanes), *((Lanes, s) for s in scalars), *((s, Lanes) for s in scalars)]
    for python_operator in python_operators:
        infer_global(python_operator)(Template)
        for shape in shapes:
            lower_builtin(python_operator, *shape)(generate)


def _instruction(whole, real=None):
    return lambda builder, kind, *values: getattr(builder, real if kind in _REAL else whole)(*values)


def _compare(builder, kind, symbol, x, y):
    return (builder.fcmp_ordered if kind in _REAL else builder.icmp_signed)(symbol, x, y)


def _comparison(symbol):
    opposite = {"<=": ">", ">=": "<", "!=": "=="}.get(symbol)

    def emit(builder, kind, x, y):
        if kind is Ints and opposite:  # AVX2 lacks these. A `not` outside the fence merges with the next operator.
            return builder.not_(_to_mask(builder, _compare(builder, kind, opposite, x, y)))
        return _to_mask(builder, _compare(builder, kind, symbol, x, y))

    return emit


_define_operator((operator.add, operator.iadd), _instruction("add", "fadd"), _NUMBERS)
_define_operator((operator.sub, operator.isub), _instruction("sub", "fsub"), _NUMBERS)
_define_operator((operator.mul, operator.imul), _instruction("mul", "fmul"), _NUMBERS)
_define_operator((operator.truediv, operator.itruediv), _instruction(None, "fdiv"), _REAL)
_define_operator((operator.neg,), _instruction("neg", "fneg"), _NUMBERS)
_define_operator((operator.and_, operator.iand), _instruction("and_"), (Ints, Mask))
_define_operator((operator.or_, operator.ior), _instruction("or_"), (Ints, Mask))
_define_operator((operator.xor, operator.ixor), _instruction("xor"), (Ints, Mask))
_define_operator((operator.invert,), _instruction("not_"), (Ints, Mask))
_define_operator((operator.lshift, operator.ilshift), _instruction("shl"), (Ints,))
_define_operator((operator.rshift, operator.irshift), _instruction("ashr"), (Ints,))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_operator((getattr(operator, _name),), _comparison(_symbol), _NUMBERS, Mask)


def _unary(emit, accepts, gives=None):
    return intrinsic(lambda _, x: _lane_by_lane(emit, (x,), accepts, gives))


def _binary(emit, accepts):
    return intrinsic(lambda _, x, y: _lane_by_lane(emit, (x, y), accepts))


def _picking(symbol):
    return lambda b, kind, x, y: b.select(_compare(b, kind, symbol, x, y), x, y)


def _llvm_call(builder, name, result, value):
    element = getattr(value.type, "element", value.type)
    suffix = (f"v{WIDTH}" if isinstance(value.type, ir.VectorType) else "") + element.intrinsic_name
    signature = ir.FunctionType(result, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"{name}.{suffix}"), [value])


def _mul_high(builder, _, x, y):
    wide = _shaped(ir.IntType(64), x)
    product = builder.mul(builder.zext(x, wide), builder.zext(y, wide))
    return builder.trunc(builder.lshr(product, _constant(32, product)), x.type)


def _scale(builder, _, x, numerator, denominator):
    wide = [builder.sitofp(value, _shaped(Totals.element, x)) for value in (x, numerator, denominator)]
    return builder.fptosi(builder.fdiv(builder.fmul(wide[0], wide[1]), wide[2]), x.type)


def _count(builder, _, mask):
    return builder.neg(mask) if _is_words(mask) else builder.zext(mask, _shaped(Ints.element, mask))


def _cast(instruction, source, target):
    def emit(builder, _, x):
        return getattr(builder, instruction)(x, _shaped(target.element, x))

    return _unary(emit, (source,), target)


minimum = _binary(_picking("<"), _NUMBERS)
maximum = _binary(_picking(">"), _NUMBERS)
mul_low = _binary(_instruction("mul"), (Ints,))
mul_high = _binary(_mul_high, (Ints,))
shift_right = _binary(_instruction("lshr"), (Ints,))
floor = _unary(lambda b, _, x: _llvm_call(b, "llvm.floor", x.type, x), _REAL)
ceil = _unary(lambda b, _, x: _llvm_call(b, "llvm.ceil", x.type, x), _REAL)
to_float = _cast("sitofp", Ints, Floats)
to_int = _cast("fptosi", Floats, Ints)
to_total = _cast("fpext", Floats, Totals)
count = _unary(_count, (Mask,), Ints)


@intrinsic
def scale(_, x, numerator, denominator):
    return _lane_by_lane(_scale, (x, numerator, denominator), (Ints,))


@intrinsic
def where(_, mask, yes, no):
    kind = _common_kind(yes, no)
    if kind is None or _kind_of(mask) is not Mask:
        return None
    result = _type(kind, mask, yes, no)

    def generate(context, builder, signature, args):
        x, y = (_convert(context, builder, args[i], signature.args[i], result) for i in (1, 2))
        return builder.select(_to_bits(builder, args[0]), x, y)

    return result(mask, yes, no), generate


@intrinsic
def only(_, mask, value):
    kind = _kind_of(value)
    if kind not in (Ints, Floats) or mask != Lanes(Mask):
        return None

    def generate(context, builder, signature, args):
        x = _convert(context, builder, args[1], value, Lanes(kind))
        if _is_words(args[0]):
            return builder.bitcast(builder.and_(args[0], builder.bitcast(x, args[0].type)), x.type)
        return builder.select(args[0], x, ir.Constant(x.type, None))

    return Lanes(kind)(mask, value), generate


@intrinsic
def splat(_, scalar):
    result = Lanes(_kind_of(scalar))
    return result(scalar), lambda context, builder, _, args: _convert(context, builder, args[0], scalar, result)


@intrinsic
def lane_numbers(_):
    numbers = ir.Constant(ir.VectorType(Ints.element, WIDTH), list(range(WIDTH)))
    return Lanes(Ints)(), lambda *_: numbers


def _folded(builder, mask):
    """Half as wide, and true where either half is."""
    half = mask.type.count // 2
    places = (ir.Constant(ir.VectorType(Ints.element, half), list(range(at, at + half))) for at in (0, half))
    return builder.or_(*(builder.shuffle_vector(mask, mask, picked) for picked in places))


@intrinsic
def any_lane(_, mask):
    def generate(context, builder, signature, args):
        if not isinstance(mask, Lanes):
            return args[0]
        register = _folded(builder, _folded(builder, args[0])) if _MASKS_ARE_WORDS else args[0]
        bits = ir.IntType(register.type.count)
        return builder.icmp_unsigned("!=", builder.bitcast(_to_bits(builder, register), bits), bits(0))

    return (types.boolean(mask), generate) if _kind_of(mask) is Mask else None


@intrinsic
def lowest(_, value):
    def generate(context, builder, signature, args):
        return _llvm_call(builder, "llvm.vector.reduce.smin", Ints.element, args[0])

    return (types.int32(value), generate) if value == Lanes(Ints) else None


@intrinsic
def sum_of(_, value):
    def generate(context, builder, signature, args):
        total = Totals.element(0)
        for lane in range(WIDTH):
            element = builder.extract_element(args[0], Ints.element(lane))
            total = builder.fadd(total, context.cast(builder, element, value.kind.scalar, types.float64))
        return total

    return types.float64(value), generate


@intrinsic
def first_lane(_, value):
    def generate(context, builder, signature, args):
        lanes = _to_bits(builder, args[0]) if value.kind is Mask else args[0]
        return builder.extract_element(lanes, Ints.element(0))

    return value.kind.scalar(value), generate


@intrinsic
def lane_at(_, value, lane):
    def generate(context, builder, signature, args):
        return builder.extract_element(*args)

    return (value.kind.scalar(value, lane), generate) if value.kind in _NUMBERS else None


@intrinsic
def as_lanes(_, array):
    kind = next(kind for kind in _NUMBERS if kind.scalar == array.dtype)
    result = types.Array(Lanes(kind), 1, "C", aligned=False)

    def generate(context, builder, signature, args):
        source = context.make_array(array)(context, builder, args[0])
        view = context.make_array(result)(context, builder)
        row_bytes = context.get_constant(types.intp, result.dtype.bitwidth // 8)
        rows = builder.udiv(source.nitems, context.get_constant(types.intp, WIDTH))
        data = builder.bitcast(source.data, view.data.type)
        populate_array(view, data=data, shape=[rows], strides=[row_bytes], itemsize=row_bytes, meminfo=None)
        return view._getvalue()

    return (result(array), generate) if array.layout == "C" else None
