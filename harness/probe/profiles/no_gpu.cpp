// Every GPU calls itself a CPU, so the profile also works where the only device is a GPU.
#include "probe/layers.hpp"
#include "probe/memory.hpp"
#include "trace/call.hpp"

namespace cllab::probe {
namespace {

cl_device_type type_without_gpu(Chain next, Word device) {
    const auto type =
        trace::value_of<cl_device_type>(next.query(Fn::clGetDeviceInfo, device, CL_DEVICE_TYPE));
    return (type & CL_DEVICE_TYPE_GPU) == 0 ? type : CL_DEVICE_TYPE_CPU | (type & CL_DEVICE_TYPE_DEFAULT);
}

/// The default device, all devices and invalid types are the driver's to answer.
bool asks_for_plain_types(const Call& call) {
    constexpr cl_device_type plain = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    const cl_device_type wanted = call.get("device_type");
    return wanted != 0 && (wanted & ~plain) == 0;
}

std::vector<Word> devices_without_gpu(Chain next, Word platform, cl_device_type wanted) {
    std::vector<Word> devices = next.devices(platform);
    std::erase_if(devices, [&](Word device) { return (type_without_gpu(next, device) & wanted) == 0; });
    return devices;
}

void create_context_without_gpu(Call& call, Chain next) {
    const Word platform =
        trace::property_of(readable_properties(call.get("properties")), CL_CONTEXT_PLATFORM).value_or(0);
    const std::vector<Word> devices = devices_without_gpu(next, platform, call.get("device_type"));
    if (devices.empty()) {
        return call.answer(trace::Origin::profile, CL_DEVICE_NOT_FOUND);
    }
    const Call created = next.call(Fn::clCreateContext, call.get("properties"), devices.size(),
                                   devices.data(), call.get("pfn_notify"), call.get("user_data"));
    call.code = created.code;
    call.result = created.result;
}

} // namespace

void play_no_gpu(Call& call, Chain next) {
    if (call.function == Fn::clGetDeviceIDs && asks_for_plain_types(call)) {
        answer_list(call, trace::Origin::profile,
                    devices_without_gpu(next, call.get("platform"), call.get("device_type")));
    } else if (call.function == Fn::clCreateContextFromType && asks_for_plain_types(call)) {
        create_context_without_gpu(call, next);
    } else if (call.function == Fn::clGetDeviceInfo && call.get("param_name") == CL_DEVICE_TYPE &&
               call.get("device") != 0) {
        answer_query(call, trace::Origin::profile, bytes_of(type_without_gpu(next, call.get("device"))));
    } else {
        next(call);
    }
}

} // namespace cllab::probe
