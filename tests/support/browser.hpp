#pragma once

#include "support/process.hpp"

namespace osmdex::test {

struct RenderedPage {
    std::string dom; ///< Once its scripts have run, and without their source.
    Args console;    ///< Uncaught errors and loads that its policy blocked come here too.

    /// Without markup. A "|" stands wherever tags parted two pieces of text.
    std::string text() const;
};

/// Opens HTML from a file in headless Chromium, in which no host name resolves; throws if Chromium fails.
RenderedPage render_page(const std::string& html);

} // namespace osmdex::test
