#pragma once

// Khronos's headers, with every function from OpenCL 1.0 to 3.0 declared.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

// The vector intrinsics that cl_platform.h would pull in double the time of a small compile.
#pragma push_macro("__SSE__")
#pragma push_macro("__SSE2__")
#pragma push_macro("__MMX__")
#undef __SSE__
#undef __SSE2__
#undef __MMX__
#include <CL/cl.h>
#pragma pop_macro("__SSE__")
#pragma pop_macro("__SSE2__")
#pragma pop_macro("__MMX__")

#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
