#pragma once

#include "course/mutants.hpp"
#include "course/options.hpp"

// Tests a lab as one would a compiler: every wrong answer must lose points, in the right task.
namespace cllab::course {

struct MutantResult {
    enum class Fate {
        caught,
        equivalent, ///< it passes, and the lab lists it with a reason
        invalid,    ///< it does not compile, or its task is unsupported here; so it shows nothing
        survived,
        wrong_task,
        wrongly_listed, ///< the lab calls it equivalent, but it loses points
    };
    Fate fate = Fate::survived;
    std::string detail;

    bool is_problem() const { return fate >= Fate::survived; }
};

/// The mutants of one lab, and what is needed to judge them.
class Mutation {
public:
    /// Throws an Error if the solution itself does not pass, or the list of equivalents names no mutant.
    Mutation(const Lab& lab, CheckOptions options);

    const Lab& lab() const { return lab_; }
    const std::vector<Mutant>& mutants() const { return mutants_; }
    MutantResult judge(const Mutant& mutant) const;

private:
    void read_equivalents();
    LabVerdict verdict_on(const Mutant& mutant) const;

    const Lab& lab_;
    CheckOptions options_;
    Answers solution_;
    std::vector<Mutant> mutants_;
    std::map<std::string, std::string> equivalents_;
};

} // namespace cllab::course
