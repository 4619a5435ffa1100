"""A producer of DLPack capsules, whose every field a test can set."""

import ctypes as c

import numpy as np

from arrays import BF16


class DLTensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class Managed(c.Structure):
    _fields_ = (("tensor", DLTensor), ("manager", c.c_void_p), ("deleter", c.c_void_p))


class Versioned(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("manager", c.c_void_p),
        ("deleter", c.c_void_p),
        ("flags", c.c_uint64),
        ("tensor", DLTensor),
    )


Destructor = c.CFUNCTYPE(None, c.c_void_p)
new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, Destructor)(
    ("PyCapsule_New", c.pythonapi)
)


def extents(*values):
    return (c.c_int64 * len(values))(*values)


class Old:
    """Offers a numpy array as producers did before DLPack 1. `fields` replace the tensor's."""

    label = b"dltensor"

    def __init__(self, array, **fields):
        self.array, self.live_capsules = array, 0
        described = {
            "data": array.ctypes.data - 64,
            "byte_offset": 64,
            "device_type": 1,
            "ndim": array.ndim,
            "code": 4 if array.dtype == BF16 else "iuf...b".index(array.dtype.kind),
            "bits": 8 * array.itemsize,
            "lanes": 1,
            "shape": extents(*array.shape),
            "strides": extents(*(np.array(array.strides, int) // array.itemsize)),
        }
        self.tensor = DLTensor(**(described | fields))
        self.managed = Managed(self.tensor)
        self.destructor = Destructor(self.release)

    def release(self, _capsule):
        self.live_capsules -= 1

    def __dlpack_device__(self):
        return self.tensor.device_type, 0

    def __dlpack__(self, stream=None):
        self.live_capsules += 1
        return new_capsule(c.addressof(self.managed), self.label, self.destructor)


class New(Old):
    """The same, in a versioned capsule."""

    label = b"dltensor_versioned"

    def __init__(self, array, version=(1, 3), flags=0, **fields):
        super().__init__(array, **fields)
        self.managed = Versioned(version=version, flags=flags, tensor=self.tensor)

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None, copy=None):
        assert max_version[0] == 1
        return super().__dlpack__()


class Foreign:
    """Hides a numpy array behind numpy's own DLPack."""

    def __init__(self, array):
        self.array = array
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__
