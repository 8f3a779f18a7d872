// One CLBlast call. The library keeps its programs, and a reference to the context, until the end.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>

int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    float values[4] = {1, 2, 3, 4};
    cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    cl_mem dot = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(float), NULL, NULL);
    const CLBlastStatusCode status = CLBlastSdot(4, dot, 0, x, 0, 1, x, 0, 1, &queue, NULL);
    clEnqueueReadBuffer(queue, dot, CL_TRUE, 0, sizeof(float), values, 0, NULL, NULL);
    printf("dot = %g\n", values[0]);
    clReleaseMemObject(dot);
    clReleaseMemObject(x);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return status != CLBlastSuccess;
}
