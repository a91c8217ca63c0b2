"""The few machine operations that numba has no words for. Each is portable LLVM, unless it says otherwise."""

from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba.core import cgutils, registry, types
from numba.extending import intrinsic

from simulator.jit.compiling import kernel
from simulator.jit.erasure import ErasedRecord, around_first_field, bytes_of, pointing_at
from simulator.jit.layout import compiled_type

WORD = ir.IntType(64)
_NO = ir.Constant(ir.IntType(1), 0)
_STEPS = 4  # a pick is seldom further than this from a mask's first member


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, sig, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, sig, args: builder.cttz(args[0], _NO)


@intrinsic
def _deposit(typing: Any, bits: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        pdep = cgutils.get_or_insert_function(builder.module, ir.FunctionType(WORD, [WORD] * 2), "llvm.x86.bmi.pdep.64")
        return builder.call(pdep, args)

    return types.int64(types.int64, types.int64), emit


@kernel
def _nth_bit_x86(word: int, n: int) -> int:
    return lowest_bit(_deposit(1 << n, word))


@kernel
def _nth_bit_portable(word: int, n: int) -> int:
    """A loop of n steps would end at a branch that nobody can guess, so the usual few are all taken."""
    while rarely(n > _STEPS):
        word, n = word & (word - 1), n - 1
    found = word
    for step in range(1, _STEPS + 1):
        word &= word - 1
        found = either(n == step, word, found)
    return lowest_bit(found)


_, _CPU, _FEATURES = registry.cpu_target.target_context.codegen().magic_tuple()
# The first two Zen generations have the instruction, but run it slower than the portable search.
nth_bit = _nth_bit_x86 if "+bmi2" in _FEATURES and _CPU not in ("znver1", "znver2") else _nth_bit_portable
if _CPU in ("skylake", "skylake-avx512", "cascadelake"):  # these are slow at a jump that crosses a 32-byte line
    llvmlite.binding.set_option("", "--x86-branches-within-32B-boundaries")
if _CPU.startswith("znver"):  # these mix old and new vector instructions at no cost
    llvmlite.binding.set_option("", "--x86-use-vzeroupper=false")


@intrinsic
def fold_product(typing: Any, a: Any, b: Any) -> Any:
    """The two halves of a 128-bit product, XORed together."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.xor(builder.trunc(product, WORD), builder.trunc(builder.lshr(product, wide(64)), WORD))

    return types.int64(types.int64, types.int64), emit


@intrinsic
def either(typing: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no` for whole numbers, without a branch for the processor to guess wrong."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), emit


@intrinsic
def rarely(typing: Any, condition: Any) -> Any:
    """The condition, with a hint to lay its branch out of the way and to spend no registers on it."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        signature = ir.FunctionType(_NO.type, [_NO.type] * 2)
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, "llvm.expect.i1"), [args[0], _NO])

    return types.boolean(types.boolean), emit


@intrinsic
def assume(typing: Any, condition: Any) -> Any:
    """Promise the compiler that this holds. It is not checked."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> None:
        builder.assume(args[0])

    return types.void(types.boolean), emit


@intrinsic
def checking(typing: Any) -> Any:
    """A constant: true in code that is compiled with index checks. What hangs on it costs other code nothing."""
    return types.boolean(), lambda context, builder, sig, args: _NO.type(bool(context.enable_boundscheck))


_RECORDS = types.Record | ErasedRecord


@intrinsic
def clear(typing: Any, record: Any) -> Any:
    """Set a whole record to zero."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        cgutils.memset(builder, *bytes_of(builder, record, args[0]), 0)

    return (types.void(record), emit) if isinstance(record, _RECORDS) else None


@intrinsic
def copy(typing: Any, target: Any, source: Any) -> Any:
    """Copy one record over another of the same type, or over the plain record that an erased one stands for."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        place, size = bytes_of(builder, target, args[0])
        cgutils.raw_memcpy(builder, place, bytes_of(builder, source, args[1])[0], size, 1)

    fits = target == source or isinstance(source, ErasedRecord)
    return (types.void(target, source), emit) if isinstance(target, _RECORDS) and fits else None


@intrinsic
def address_of(typing: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.ptrtoint(bytes_of(builder, record, args[0])[0], WORD)

    return types.int64(record), emit


@intrinsic
def size_of(typing: Any, record: Any) -> Any:
    return types.int64(record), lambda context, builder, sig, args: bytes_of(builder, record, args[0])[1]


@intrinsic
def clear_bytes(typing: Any, address: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        cgutils.memset(builder, builder.inttoptr(args[0], cgutils.voidptr_t), args[1], 0)

    return types.void(types.int64, types.int64), emit


@intrinsic
def copy_bytes(typing: Any, target: Any, source: Any, count: Any) -> Any:
    """Between two addresses."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, *(builder.inttoptr(address, cgutils.voidptr_t) for address in args[:2]), args[2], 1)

    return types.void(types.int64, types.int64, types.int64), emit


@intrinsic
def anew(typing: Any, number: Any) -> Any:
    """The same number, but the compiler cannot tell. So it does not work out ahead of a loop all that it might need."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.asm(ir.FunctionType(WORD, [WORD]), "", "=r,0", args, side_effect=True)

    return types.int64(types.int64), emit


def viewer(dtype: np.dtype[Any]) -> Any:
    """A function that lets a kernel see a record as one of another type with the same layout."""
    record = compiled_type(dtype)

    @intrinsic
    def view(typing: Any, given: Any) -> Any:
        return record(given), lambda context, builder, sig, args: builder.bitcast(
            bytes_of(builder, given, args[0])[0], context.get_value_type(record)
        )

    return view


def encloser(whole: ErasedRecord) -> Any:
    """A function that gives a kernel the record of this type from its first field."""

    @intrinsic
    def enclose(typing: Any, first: Any) -> Any:
        return whole(first), lambda context, builder, sig, args: around_first_field(builder, whole, args[0])

    return enclose


@intrinsic
def word_at(typing: Any, record: Any, offset: Any) -> Any:
    """The four bytes at an offset in a record, as a whole number. The offset is not checked."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        place = builder.gep(builder.bitcast(args[0], cgutils.voidptr_t), [args[1]])
        return builder.zext(builder.load(builder.bitcast(place, ir.IntType(32).as_pointer()), align=1), WORD)

    return types.int64(record, types.int64), emit


def finder(dtype: Any) -> Any:
    """A function that gives a kernel the record at an address. An erased one needs the address of its layout too."""
    record = compiled_type(dtype) if isinstance(dtype, np.dtype) else dtype

    @intrinsic
    def find(typing: Any, address: Any, layout: Any = None) -> Any:
        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            if isinstance(record, ErasedRecord):
                return pointing_at(builder, *args)
            return builder.inttoptr(args[0], context.get_value_type(record))

        return record(types.int64, types.int64 if isinstance(layout, types.Integer) else types.Omitted(None)), emit

    return find


def local(dtype: np.dtype[Any]) -> Any:
    """A function that gives a kernel a record on its stack, with whatever bytes lay there."""
    record = compiled_type(dtype)

    @intrinsic
    def allocate(typing: Any) -> Any:
        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            with builder.goto_entry_block():
                slot = builder.alloca(context.get_data_type(record))
                slot.align = 64
            return slot

        return record(), emit

    return allocate


def caller(*arguments: Any) -> Any:
    """A function `call(address, *arguments)` for entries with these arguments. Their exceptions pass through."""

    @intrinsic
    def call(typing: Any, address: Any, *given: Any) -> Any:
        def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            convention = context.call_conv
            target = builder.inttoptr(args[0], convention.get_function_type(types.int64, arguments).as_pointer())
            values = cgutils.unpack_tuple(builder, args[1])
            status, result = convention.call_function(builder, target, types.int64, arguments, values)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return result

        return types.int64(types.int64, types.StarArgTuple(arguments)), emit

    return call
