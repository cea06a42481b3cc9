"""Makes gdb print simd, simd_mask, simd_view, half, bfloat16 and tfloat32 by value.

    (gdb) source PREFIX/share/lanewise/gdb_printers.py
"""

from __future__ import annotations

import re
import struct
from typing import Any, Callable, Iterator

import gdb
import gdb.printing

ESIMD = "sycl::ext::intel::esimd::"
# How to read each short float's bytes.
SHORT_FLOATS: dict[str, Callable[[bytes], float]] = {
    "half": lambda raw: struct.unpack("<e", raw)[0],
    "bfloat16": lambda raw: struct.unpack("<f", b"\0\0" + raw)[0],
    "tfloat32": lambda raw: struct.unpack("<f", raw)[0],
}


def plain(kind: gdb.Type) -> gdb.Type:
    return kind.strip_typedefs().unqualified()


def short_float_of(kind: gdb.Type) -> str | None:
    match = re.fullmatch(r"sycl::(?:\w+::)*(half|bfloat16|tfloat32)", plain(kind).name or "")
    return match[1] if match else None


def bytes_of(value: gdb.Value) -> bytes:
    """A value that lives in registers has no address."""
    kind = plain(value.type)
    if value.address is not None:
        return bytes(gdb.selected_inferior().read_memory(value.address, kind.sizeof))
    return bytes(int(value.cast(gdb.lookup_type("unsigned char").array(kind.sizeof - 1))[index])
                 for index in range(kind.sizeof))


def value_from(raw: bytes, kind: gdb.Type) -> gdb.Value:
    return gdb.Value(raw, kind)  # type: ignore  # gdb's stubs lack this form


def number_argument(kind: gdb.Type, index: int) -> int:
    return int(kind.template_argument(index))  # type: ignore  # gdb's stubs know only type arguments


def element(raw: bytes, kind: gdb.Type) -> gdb.Value:
    kind = plain(kind)
    if name := short_float_of(kind):
        return value_from(struct.pack("<f", SHORT_FLOATS[name](raw)), gdb.lookup_type("float"))
    value = value_from(raw, kind)
    # Bytes are numbers here, not characters.
    return gdb.Value(int(value)) if kind.sizeof == 1 else value


def split(raw: bytes, size: int) -> list[bytes]:
    return [raw[start:start + size] for start in range(0, len(raw), size)]


def vector_shape(kind: gdb.Type) -> tuple[gdb.Type, int]:
    """The element type and the length of a simd or simd_mask."""
    kind = plain(kind)
    while not kind.name.startswith(ESIMD + "detail::vector_base<"):
        kind = plain(next(field.type for field in kind.fields() if field.is_base_class))
    return kind.template_argument(0), number_argument(kind, 1)


def select(raw: bytes, width: int, region: gdb.Value) -> tuple[bytes, int, gdb.Type]:
    """Applies a view's region to a parent of `width` columns. Gives the bytes, the columns and the type."""
    kind = plain(region.type)
    if kind.name.startswith("std::pair<"):
        raw, width, _ = select(raw, width, region["second"])
        return select(raw, width, region["first"])
    item = kind.template_argument(1)
    rows, row_stride, columns, stride = (number_argument(kind, index) for index in range(2, 6))
    if rows * columns * item.sizeof == len(raw) and row_stride == stride == 1:
        return raw, columns, item
    items = split(raw, item.sizeof)
    top, left = int(region["M_offset_y"]), int(region["M_offset_x"])
    chosen = [(top + row * row_stride) * width + left + column * stride
              for row in range(rows) for column in range(columns)]
    if not all(0 <= index < len(items) for index in chosen):
        raise gdb.GdbError("the region is outside its vector")
    return b"".join(items[index] for index in chosen), columns, item


def vector_contents(vector: gdb.Value) -> tuple[bytes, int, gdb.Type]:
    item, length = vector_shape(vector.type)
    return bytes_of(vector)[:length * item.sizeof], length, item


class VectorPrinter:
    def __init__(self, title: str, value: gdb.Value) -> None:
        self.title = title
        self.value = value

    def contents(self) -> tuple[bytes, int, gdb.Type]:
        if self.title != "simd_view":
            return vector_contents(self.value)
        raw, length, _ = vector_contents(self.value["base_"].referenced_value())
        return select(raw, length, self.value["region_"])

    def to_string(self) -> str:
        raw, columns, item = self.contents()
        length = len(raw) // item.sizeof
        if self.title == "simd_mask":
            return f"simd_mask<{length}>"
        shape = str(length) if columns == length else f"{length // columns}x{columns}"
        return f"{self.title}<{short_float_of(item) or item}, {shape}>"

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        raw, _, item = self.contents()
        for index, lane in enumerate(split(raw, item.sizeof)):
            yield f"[{index}]", element(lane, item)

    @staticmethod
    def display_hint() -> str:
        return "array"


class ShortFloatPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> gdb.Value:
        return element(bytes_of(self.value), self.value.type)


class Printers(gdb.printing.PrettyPrinter):
    def __call__(self, value: gdb.Value) -> Any:
        if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        if value.is_optimized_out:
            return None
        if short_float_of(value.type):
            return ShortFloatPrinter(value)
        name = plain(value.type).name or ""
        match = re.fullmatch(ESIMD + r"(?:detail::)?(simd_view|simd_mask|simd)(?:_impl)?<.*>", name)
        return VectorPrinter(match[1], value) if match else None


gdb.printing.register_pretty_printer(None, Printers("lanewise"), replace=True)
