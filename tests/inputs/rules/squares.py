"""A PyOpenCL script with a kernel of its own and one of the library's."""

import numpy
import pyopencl
import pyopencl.array

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
values = pyopencl.array.to_device(queue, numpy.arange(8, dtype=numpy.float32))
squares = pyopencl.array.empty_like(values)
source = """kernel void square(global const float* in, global float* out) {
    out[get_global_id(0)] = in[get_global_id(0)] * in[get_global_id(0)];
}"""
pyopencl.Program(context, source).build().square(queue, values.shape, None, values.data, squares.data)
print((squares + values).get())
