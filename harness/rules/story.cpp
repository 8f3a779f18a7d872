#include "rules/story.hpp"

#include "opencl/constants.hpp"
#include "rules/decode.hpp"
#include "rules/order.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cllab::rules {
namespace {

std::string told_result(const Call& call) {
    return !call.returned           ? "never returned"
           : call.info().has_code() ? opencl::error_name(call.code)
                                    : "returned";
}

std::array<Word, 3> three_sizes(const std::vector<Word>& given) {
    std::array<Word, 3> sizes{1, 1, 1};
    std::copy_n(given.begin(), std::min(given.size(), sizes.size()), sizes.begin());
    return sizes;
}

class Storyteller {
public:
    Storyteller(const trace::Reader& trace, launch::Symbols& symbols,
                const std::vector<std::string>& given_files)
        : model_(trace), places_(trace, symbols, given_files) {
        story_.places.emplace_back();
    }

    void on_call(const Call& call) {
        const bool is_told = call.index < most_story_calls;
        if (is_told) {
            story_.calls.resize(std::max<std::size_t>(story_.calls.size(), call.index + 1));
            story_.calls[call.index] = {decoded(call, model_, places_), told_result(call), call.succeeded(),
                                        place_number(call), call.thread};
        }
        add_moment(call, is_told);
        if (is_told && is_launch(call.function) && call.succeeded()) {
            add_launch(call);
        }
        model_.apply(call);
        for (const trace::Handle& handle :
             is_told ? trace::handles_made(call) : std::vector<trace::Handle>{}) {
            if (const ObjectRef& made = model_.find(handle.value); made && made->made.call == call.index) {
                made_.emplace_back(handle.value, made);
            }
        }
    }

    void on_note(const trace::Note& note) { model_.apply(note); }

    Story finish(std::uint64_t call_count) {
        story_.call_count = call_count;
        for (const auto& [moment, event] : awaited_) {
            if (const auto source = moment_of_event_.find(event); source != moment_of_event_.end()) {
                story_.moments[moment].waits_for.push_back(source->second);
            }
        }
        gather_lives();
        return std::move(story_);
    }

private:
    std::uint32_t place_number(const Call& call) {
        const auto [known, is_new] = place_of_stack_.try_emplace(call.stack, story_.places.size());
        if (is_new) {
            story_.places.push_back(places_.of(site_of(call)).where);
        }
        return known->second;
    }

    std::string kernel_name(const Call& call) const {
        Object* kernel = model_.object(call, "kernel");
        return std::string(kernel == nullptr ? "" : kernel->part<KernelFacts>().name);
    }

    std::size_t lane_of(const Object& queue) {
        const auto [known, is_new] = lane_of_queue_.try_emplace(queue.made.call, story_.queues.size());
        if (is_new) {
            story_.queues.push_back({"queue " + places_.label(queue.made),
                                     (queue.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0});
        }
        return known->second;
    }

    void add_moment(const Call& call, bool is_told) {
        const Object* queue = model_.object(call, "command_queue");
        const bool is_command = call.info().is_enqueue() && queue != nullptr;
        const bool is_wait = call.function == Fn::clFinish || call.function == Fn::clWaitForEvents;
        if ((!is_command && !is_wait && call.function != Fn::clSetUserEventStatus) ||
            ++story_.moment_count > most_story_moments || !is_told) {
            return;
        }
        const std::size_t number = story_.moments.size();
        Moment moment{
            .call = call.index, .label = std::string(call.info().name), .failed = !call.succeeded()};
        if (is_command) {
            const std::string kernel = kernel_name(call);
            moment.label = kernel.empty() ? moment.label.substr(sizeof "clEnqueue" - 1) : "kernel " + kernel;
            moment.queue = lane_of(*queue);
            moment.blocks = is_blocking(call) && !moment.failed;
            moment_of_event_[call.index] = number;
            if (!moment.failed) {
                unfinished_[*moment.queue].push_back(number);
            }
        } else if (queue != nullptr) {
            // In an in-order queue the last command stands for all before it.
            std::vector<std::size_t>& open = unfinished_[lane_of(*queue)];
            const bool last_only = !open.empty() && story_.queues[lane_of(*queue)].in_order;
            moment.waits_for.assign(last_only ? open.end() - 1 : open.begin(), open.end());
            open.clear();
        }
        story_.moments.push_back(std::move(moment));
        for_each_handle(call, [&](const opencl::Param& param, int position, Word handle) {
            if (const ObjectRef& event = model_.find(handle); event && param.object == Kind::event) {
                if (position < 0) {
                    moment_of_event_[event->made.call] = number;
                } else {
                    awaited_.emplace_back(number, event->made.call);
                }
            }
        });
    }

    void add_launch(const Call& call) {
        const std::vector<Word> global = call.words("global_work_size");
        const std::vector<Word> local = call.words("local_work_size");
        StoryLaunch launch{kernel_name(call), std::clamp<std::size_t>(global.size(), 1, 3),
                           three_sizes(global)};
        if (!local.empty()) {
            launch.local = three_sizes(local);
        }
        launch.has_offset =
            std::ranges::any_of(call.words("global_work_offset"), [](Word offset) { return offset != 0; });
        const auto [known, is_new] = launch_numbers_.try_emplace(
            {call.stack, launch.kernel, launch.global, launch.local.value_or(std::array<Word, 3>{})},
            story_.launches.size());
        if (is_new) {
            story_.launches.push_back(std::move(launch));
        }
        story_.launches[known->second].calls.push_back(call.index);
    }

    void gather_lives() {
        std::map<std::tuple<std::uint32_t, std::string, Life::End>, std::size_t> numbers;
        for (const auto& [handle, object] : made_) {
            // The model lets go of events when there are too many; what became of those is not known.
            if (!object->dead() && model_.find(handle) != object) {
                continue;
            }
            const Life::End end = object->dead() ? Life::End::released
                                  : object->references <= object->library_references
                                      ? Life::End::held_by_library
                                      : Life::End::leaked;
            const std::string name = object->kind == Kind::kernel && !object->part<KernelFacts>().name.empty()
                                         ? places_.name(*object)
                                         : std::string(noun(*object));
            const auto [known, is_new] =
                numbers.try_emplace({object->made.stack, name, end}, story_.lives.size());
            if (is_new) {
                story_.lives.push_back({name, end, 0, object->made.call});
            }
            Life& life = story_.lives[known->second];
            ++life.count;
            life.released = std::max(life.released, object->released.call);
        }
    }

    Model model_;
    Places places_;
    Story story_;
    std::vector<std::pair<Word, ObjectRef>> made_;
    std::map<std::uint32_t, std::uint32_t> place_of_stack_;
    // Queues and events go by the calls that made them, since drivers reuse handles.
    std::map<std::uint64_t, std::size_t> lane_of_queue_;
    std::map<std::uint64_t, std::size_t> moment_of_event_;
    std::vector<std::pair<std::size_t, std::uint64_t>> awaited_; ///< a moment, and an event that it waits for
    std::map<std::size_t, std::vector<std::size_t>> unfinished_; ///< by lane: the commands since clFinish
    std::map<std::tuple<std::uint32_t, std::string, std::array<Word, 3>, std::array<Word, 3>>, std::size_t>
        launch_numbers_;
};

} // namespace

Story tell_story(trace::Reader& trace, launch::Symbols& symbols,
                 const std::vector<std::string>& given_files) {
    Storyteller teller(trace, symbols, given_files);
    trace.read([&](const Call& call) { teller.on_call(call); },
               [&](const trace::Note& note) { teller.on_note(note); });
    return teller.finish(trace.call_count());
}

void narrate_calls(trace::Reader& trace, launch::Symbols& symbols,
                   const std::function<void(const std::string&)>& on_line) {
    Model model(trace);
    Places places(trace, symbols);
    std::optional<std::uint32_t> first_thread;
    trace.read(
        [&](const Call& call) {
            first_thread = first_thread.value_or(call.thread);
            const Site site = site_of(call);
            on_line(printable(
                fmt::format("{:5}  {}{}{} -> {}\n", call.index + 1,
                            call.thread == first_thread ? "" : fmt::format("[thread {}] ", call.thread),
                            places.of(site).where.file.empty() ? "" : places.label(site) + "  ",
                            decoded(call, model, places), told_result(call))));
            model.apply(call);
        },
        [&](const trace::Note& note) { model.apply(note); });
}

} // namespace cllab::rules
