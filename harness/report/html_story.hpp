#pragma once

// The sections of the page about one run.

#include "course/run_detail.hpp"
#include "report/html.hpp"

namespace cllab::report {

/// The source files that a page shows, with an anchor for each line.
class Listings {
public:
    /// `prefix` keeps the anchors apart from those of the page's other listings.
    Listings(std::string prefix, std::map<std::string, std::string> sources);

    AnchorLookup anchors() const;
    /// Each finding stands under its line. Files without one are folded, unless no file has any.
    std::string html(const std::vector<rules::Finding>& findings) const;

private:
    std::string anchor(const rules::Location& where) const;

    std::string prefix_;
    std::map<std::string, std::string> sources_;
    std::map<std::string, std::pair<std::size_t, std::size_t>> numbers_; ///< of each file, and of its lines
};

/// The file's name and the line, without the folders.
std::string short_place_html(const rules::Location& where, const AnchorLookup& anchor);

std::string calls_html(const rules::Story& story, const std::vector<rules::Finding>& findings,
                       const AnchorLookup& anchor);
std::string lives_html(const rules::Story& story, const AnchorLookup& anchor);
std::string timeline_html(const rules::Story& story, const AnchorLookup& anchor);
std::string ranges_html(const rules::Story& story, const std::vector<course::WrongResult>& wrong,
                        const AnchorLookup& anchor);

} // namespace cllab::report
