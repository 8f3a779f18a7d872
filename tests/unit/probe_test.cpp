#include "probed_program.hpp"
#include "support/text.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <dlfcn.h>
#include <set>

namespace cllab::test {
namespace {

using opencl::Fn;

/// One compile serves all of the scenarios.
class Probe : public testing::Test {
protected:
    void SetUp() override {
        static ProbedProgram compiled("probe/scenarios.cpp");
        static const trace::Plan plain = compiled.plan;
        program = &compiled;
        program->plan = plain;
    }

    const trace::Call& first(Fn function) const {
        for (const trace::Call& call : program->calls) {
            if (call.function == function) {
                return call;
            }
        }
        throw Error("no such call was recorded");
    }

    std::string source_line_of(const trace::Call& call) const {
        launch::Symbols symbols;
        const trace::Reader& reader = *program->reader;
        for (const launch::Frame& frame :
             symbols.frames(reader.modules(), reader.stacks()[call.stack].addresses)) {
            if (frame.is_users()) {
                return std::string(lines_of(read_file(frame.file)).at(frame.line - 1));
            }
        }
        return "";
    }

    ProbedProgram* program = nullptr;
};

TEST_F(Probe, ExportsEveryEntryPointAtItsVersion) {
    void* probe = ::dlopen((private_dir() / "probe/libcllab-probe.so").c_str(), RTLD_NOW);
    ASSERT_NE(probe, nullptr) << ::dlerror();
    for (const opencl::Function& function : opencl::functions()) {
        const std::string version = "OPENCL_" + std::to_string(function.since).insert(1, ".");
        EXPECT_NE(::dlvsym(probe, function.name.data(), version.c_str()), nullptr) << function.name;
    }
}

TEST_F(Probe, FindsTheLineThroughMacrosAndBindings) {
    ASSERT_TRUE(program->run({"launch"}).succeeded());
    EXPECT_TRUE(source_line_of(first(Fn::clGetPlatformIDs)).ends_with("// through a macro"));
    EXPECT_TRUE(source_line_of(first(Fn::clEnqueueNDRangeKernel)).ends_with("// through the bindings"));
}

TEST_F(Probe, LearnsTheSignatureUnseen) {
    EXPECT_TRUE(contains(program->run({"launch"}).output, "options '-DUNUSED'"));
    const trace::Call& created = first(Fn::clCreateKernel);
    EXPECT_EQ(trace::text_of(created.fact(created.result, CL_KERNEL_ARG_TYPE_NAME, 1).value_or("")), "int");
}

TEST_F(Probe, CapturesBuffersAroundALaunch) {
    program->plan.capture = true;
    ASSERT_TRUE(program->run({"launch"}).succeeded());
    const trace::Call& launch = first(Fn::clEnqueueNDRangeKernel);
    ASSERT_NE(launch.find(trace::Slot::after, 0), nullptr);
    EXPECT_EQ(trace::words_of(launch.find(trace::Slot::before, 0)->bytes, 4),
              (std::vector<trace::Word>{1, 2, 3}));
    EXPECT_EQ(trace::words_of(launch.find(trace::Slot::after, 0)->bytes, 4),
              (std::vector<trace::Word>{2, 4, 6}));
}

TEST_F(Probe, KnowsTheCodeWithoutErrcodeRet) {
    program->run({"no-errcode"});
    EXPECT_EQ(first(Fn::clCreateBuffer).code, CL_INVALID_BUFFER_SIZE);
}

TEST_F(Probe, KeepsThreadsApartWhileAddressesAreReused) {
    ASSERT_TRUE(program->run({"threads"}).succeeded());
    std::set<trace::Word> live;
    std::set<std::uint32_t> threads;
    int created = 0;
    for (const trace::Call& call : program->calls) {
        threads.insert(call.thread);
        if (call.function == Fn::clCreateBuffer) {
            ++created;
            ASSERT_TRUE(live.insert(call.result).second);
        } else if (call.function == Fn::clReleaseMemObject) {
            ASSERT_EQ(live.erase(call.args[0]), 1U);
        }
    }
    EXPECT_EQ(created, 6000);
    EXPECT_EQ(threads.size(), 3U);
}

TEST_F(Probe, HoldsTheCallThatCrashed) {
    EXPECT_EQ(program->run({"wild-pointer"}).status, SIGSEGV);
    EXPECT_EQ(program->calls.back().function, Fn::clCreateProgramWithSource);
    EXPECT_FALSE(program->calls.back().returned);
    ASSERT_FALSE(program->notes.empty());
    EXPECT_EQ(program->notes.back().address, 0x1000U);
}

TEST_F(Probe, LosesNothingToAKill) {
    EXPECT_EQ(program->run({"kill"}).status, SIGKILL);
    EXPECT_EQ(program->reader->damage(), "");
    const auto is_release = [](const trace::Call& call) { return call.function == Fn::clReleaseMemObject; };
    EXPECT_EQ(std::count_if(program->calls.begin(), program->calls.end(), is_release), 2000);
}

TEST_F(Probe, FailsOneOccurrenceOfOneSite) {
    program->run({"kill"});
    const trace::Call& create = first(Fn::clCreateBuffer);
    program->plan.fault = {trace::Fault::Kind::fail, Fn::clCreateBuffer,
                           program->reader->stacks()[create.stack].site, 2, CL_OUT_OF_HOST_MEMORY};
    program->plan.capture = true;
    const std::uint64_t second = create.index + 2;
    program->run({"kill"});
    for (const trace::Call& call : program->calls) {
        EXPECT_EQ(call.origin == trace::Origin::injected, call.index == second);
    }
    EXPECT_EQ(program->calls.at(second).code, CL_OUT_OF_HOST_MEMORY);
}

TEST_F(Probe, PlaysAMachineWithoutPlatforms) {
    program->plan.profiles = {"no-platform"};
    EXPECT_EQ(program->run().output, "code -1001\n");
}

TEST_F(Probe, PlaysADeviceWithInOrderQueues) {
    EXPECT_EQ(program->run({"queue"}).output, "code 0\ncode 0\n");
    program->plan.profiles = {"in-order"};
    EXPECT_EQ(program->run({"queue"}).output, "code 0\ncode -35\n");
}

} // namespace
} // namespace cllab::test
