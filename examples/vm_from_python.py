"""Computes with java.math.BigInteger in the embedded VM. Usage: vm_from_python.py libfathom.so"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p


class Value(ctypes.Union):
    _fields_ = [("i", ctypes.c_int32), ("j", ctypes.c_int64), ("f", ctypes.c_float), ("d", ctypes.c_double),
                ("object", c_void_p)]


fathom = ctypes.CDLL(sys.argv[1])
fathom.fathom_error_message.restype = c_char_p


def call(name: str, *arguments: object) -> None:
    function = getattr(fathom, name)
    function.restype = c_void_p
    if error := function(*arguments):
        sys.exit(fathom.fathom_error_message(c_void_p(error)).decode())


def java(name: bytes, *arguments: Value) -> Value:
    method, result = c_void_p(), Value()
    call("fathom_vm_find", vm, name, byref(method))
    call("fathom_method_call", method, (Value * len(arguments))(*arguments), c_size_t(len(arguments)), byref(result))
    fathom.fathom_method_free(method)
    return result


vm, text = c_void_p(), c_char_p()
call("fathom_vm_create", None, None, c_size_t(0), byref(vm))
two = java(b"java.math.BigInteger::valueOf(J)", Value(j=2))
power = java(b"java.math.BigInteger::pow", two, Value(i=100))
call("fathom_object_to_string", c_void_p(power.object), byref(text), None)
print((text.value or b"").decode())
fathom.fathom_vm_free(vm)
