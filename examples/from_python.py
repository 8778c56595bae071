"""Runs a Java loop over a Python array, in place. Usage: from_python.py libfathom.so Kernels.class"""

import array
import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p


class Array(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("length", c_size_t)]


class Value(ctypes.Union):
    _fields_ = [("i", ctypes.c_int32), ("j", ctypes.c_int64), ("f", ctypes.c_float), ("d", ctypes.c_double),
                ("array", Array)]


fathom = ctypes.CDLL(sys.argv[1])
fathom.fathom_error_message.restype = c_char_p


def call(name: str, *arguments: object) -> None:
    function = getattr(fathom, name)
    function.restype = c_void_p
    if error := function(*arguments):
        sys.exit(fathom.fathom_error_message(c_void_p(error)).decode())


jit, scale = c_void_p(), c_void_p()
call("fathom_jit_create", None, c_size_t(0), byref(jit))
call("fathom_jit_define_file", jit, sys.argv[2].encode())
call("fathom_jit_compile", jit, b"Kernels::scale", byref(scale))

values = array.array("d", [1, 2, 3])
call("fathom_function_call", scale, (Value * 2)(Value(array=Array(*values.buffer_info())), Value(d=2.5)), c_size_t(2), None)
print(values.tolist())

fathom.fathom_function_free(scale)
fathom.fathom_jit_free(jit)
