#include "trace/plan.hpp"

#include <charconv>
#include <type_traits>

namespace cllab::trace {
namespace {

/// The one list of a plan's fields, for both directions.
template <typename Codec, typename AnyPlan>
void plan_fields(Codec& codec, AnyPlan& plan) {
    const auto each = [&codec](auto&... field) { (codec(field), ...); };
    each(plan.directory, plan.loader, plan.trace_limit, plan.platform, plan.device, plan.capture, plan.facts,
         plan.profiles);
    each(plan.fault.kind, plan.fault.function, plan.fault.site, plan.fault.occurrence, plan.fault.code,
         plan.playback, plan.oclgrind_log);
}

/// A number ends with a space; a string or a list begins with its length.
struct PlanWriter {
    std::string text;

    template <typename Number>
    void operator()(const Number& number) {
        text.append(std::to_string(static_cast<Word>(number))).append(" ");
    }
    void operator()(const std::string& string) {
        (*this)(string.size());
        text += string;
    }
    void operator()(const std::vector<std::string>& list) {
        (*this)(list.size());
        for (const std::string& item : list) {
            (*this)(item);
        }
    }
};

struct PlanReader {
    std::string_view text;

    std::string_view take(std::size_t size) {
        const std::string_view head = text.substr(0, size);
        text.remove_prefix(head.size());
        return head;
    }
    Word word() {
        Word value = 0;
        take(std::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data() + 1);
        return value;
    }
    template <typename Number>
    void operator()(Number& number) {
        number = static_cast<Number>(word());
    }
    void operator()(std::string& string) { string = take(word()); }
    void operator()(std::vector<std::string>& list) {
        for (Word count = word(); count > 0 && !text.empty(); --count) {
            (*this)(list.emplace_back());
        }
    }
};

} // namespace

bool conflicts(std::string_view a, std::string_view b) {
    const auto hides = [](std::string_view one, std::string_view other) {
        return one == "no-platform" || (one == "no-gpu" && other == "discrete-gpu") ||
               (one == "in-order" && other == "reordered");
    };
    return a != b && (hides(a, b) || hides(b, a));
}

std::string encode_plan(const Plan& plan) {
    PlanWriter writer;
    plan_fields(writer, plan);
    return writer.text;
}

Plan decode_plan(std::string_view text) {
    Plan plan;
    PlanReader reader{text};
    plan_fields(reader, plan);
    return plan;
}

} // namespace cllab::trace
