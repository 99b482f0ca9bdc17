#include "support/browser.hpp"

#include <unistd.h>

namespace osmdex::test {

std::string RenderedPage::text() const {
    std::string result;
    for (const std::string& piece : split(dom.substr(dom.find("<body")), '<')) {
        if (const std::size_t end = piece.find('>'); piece.find_first_not_of(" \n", end + 1) != std::string::npos) {
            result.append(piece, end + 1).append("|");
        }
    }
    return result;
}

RenderedPage render_page(const std::string& html) {
    const TempDir dir;
    const Args command = split("chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
                               "--disable-background-networking --disable-component-update --disable-dev-shm-usage "
                               "--window-size=1280,800 --enable-logging=stderr --dump-dom",
                               ' ');
    // Chromium does not start as root with its sandbox on.
    const Args as_root = geteuid() == 0 ? Args{"--no-sandbox"} : Args{};
    const Outcome outcome =
        Process{command + as_root +
                Args{"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + dir.path("profile"),
                     "file://" + dir.write("page.html", html)}}
            .wait();
    if (outcome.status != 0 || !outcome.out.contains("<body")) {
        throw std::runtime_error{"Chromium failed: " + outcome.err};
    }
    RenderedPage page{outcome.out, {}};
    for (std::size_t start = 0; (start = page.dom.find("<script", start)) != std::string::npos;) {
        constexpr std::string_view end = "</script>";
        page.dom.erase(start, page.dom.find(end, start) + end.size() - start);
    }
    for (const std::string& line : split(outcome.err)) {
        if (line.contains(":CONSOLE")) {
            page.console.push_back(line);
        }
    }
    return page;
}

} // namespace osmdex::test
