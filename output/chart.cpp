#include "base/markup.hpp"
#include "base/strings.hpp"
#include "output/credit.hpp"
#include "output/statistics.hpp"

#include <cmath>
#include <numeric>

namespace osmdex {
namespace {

// Okabe and Ito's colours, which the colour-blind can tell apart.
constexpr std::array chart_colours{"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                   "#cc79a7", "#56b4e9", "#000000", "#999999"};
constexpr size_t most_bars = 20;
constexpr double chart_width = 900;
constexpr double chart_height = 500;
constexpr double plot_top = 70;
constexpr double plot_bottom = 440;

struct Line {
    std::string name;
    std::vector<double> values;
    double weight = 0;
};

/// The largest first.
std::vector<Line> lines_of(const Statistics& statistics) {
    std::vector<Line> lines;
    for (const Statistics::Series& series : statistics.series) {
        Line& line = lines.emplace_back(Line{fmt::to_string(fmt::join(series.names, ", ")), series.values});
        for (size_t time = 0; time < line.values.size(); ++time) {
            line.values[time] = statistics.has_ratio ? series.ratio(time) : series.values[time];
            line.weight += std::isfinite(line.values[time]) ? line.values[time] : 0;
        }
    }
    std::ranges::stable_sort(lines, std::greater{}, &Line::weight);
    return lines;
}

/// A range from zero, with ticks at round numbers.
struct Axis {
    explicit Axis(const std::vector<Line>& lines) {
        for (const Line& line : lines) {
            for (const double value : line.values) {
                least = std::isfinite(value) ? std::min(least, value) : least;
                most = std::isfinite(value) ? std::max(most, value) : most;
            }
        }
        const double rough = (most > least ? most - least : 1) / 6;
        const double power = std::pow(10, std::floor(std::log10(rough)));
        step = power * (rough <= 2 * power ? 2 : (rough <= 5 * power ? 5 : 10));
        least = std::floor(least / step) * step;
        most = std::max(std::ceil(most / step), 1.0) * step;
    }

    double share_of(double value) const { return (value - least) / (most - least); }

    double least = 0;
    double most = 0;
    double step = 1;
};

std::string short_number(double value) {
    const size_t thousands = value < 1e4 ? 0 : std::min<size_t>(4, static_cast<size_t>(std::log10(value) / 3));
    return fmt::format("{:.4g}{}", value / std::pow(1000, thousands),
                       std::array{"", " k", " M", " G", " T"}[thousands]);
}

class Canvas {
public:
    void text(double x, double y, std::string_view content, size_t longest, std::string_view attributes = "") {
        const std::string safe = printable(content);
        const std::string cut = fmt::format("{:.{}}", safe, longest);
        out << fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>)", x, y, attributes) << Escaped{cut}
            << (cut.size() < safe.size() ? "…" : "") << "</text>\n";
    }

    void rule(double x1, double y1, double x2, double y2) {
        out << fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="#ddd"/>)", x1, y1, x2, y2) << '\n';
    }

    void box(double x, double y, double width, double height, std::string_view colour) {
        out << fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x, y, width,
                           height, colour)
            << '\n';
    }

    Text out;
};

void draw_bars(const std::vector<Line>& lines, Canvas& canvas) {
    constexpr double left = 260;
    constexpr double right = chart_width - 80;
    const Axis axis(lines);
    const double pitch = std::min(40.0, (plot_bottom - plot_top) / static_cast<double>(lines.size()));
    for (double y = plot_top; const Line& line : lines) {
        const double value = line.values[0];
        const double length = std::isfinite(value) ? std::max(value, 0.0) / axis.most * (right - left) : 0;
        canvas.text(left - 8, y + pitch / 2 + 2, line.name.empty() ? "all" : line.name, 34, R"(text-anchor="end")");
        canvas.box(left, y, length, pitch - 4, chart_colours[0]);
        canvas.text(left + length + 6, y + pitch / 2 + 2, std::isfinite(value) ? short_number(value) : "none", 12);
        y += pitch;
    }
}

void draw_lines(const std::vector<Line>& lines, const std::vector<Time>& times, Canvas& canvas) {
    constexpr double left = 70;
    const double right = chart_width - (lines[0].name.empty() ? 50 : 230);
    const Axis axis(lines);
    const auto x_of = [&](Time time) {
        return std::lerp(left, right,
                         static_cast<double>(time - times[0]) / static_cast<double>(times.back() - times[0]));
    };
    const auto y_of = [&](double value) { return std::lerp(plot_bottom, plot_top, axis.share_of(value)); };
    for (int tick = 0; axis.least + (tick - 0.5) * axis.step < axis.most; ++tick) {
        const double value = axis.least + tick * axis.step;
        canvas.rule(left, y_of(value), right, y_of(value));
        canvas.text(left - 8, y_of(value) + 4, short_number(value), 12, R"(text-anchor="end")");
    }
    // Whole years are labelled as years, and whole days as days.
    const auto are_all = [&](std::string_view ending) {
        return std::ranges::all_of(times, [&](Time time) { return format_time(time).ends_with(ending); });
    };
    constexpr std::string_view new_year = "-01-01T00:00:00Z";
    const bool by_year = std::ranges::count_if(times, [&](Time t) { return format_time(t).ends_with(new_year); }) >= 3;
    const size_t label_size = by_year ? 4 : (are_all("T00:00:00Z") ? 10 : 16);
    for (double free_from = 0; const Time time : times) {
        if (x_of(time) >= free_from && (!by_year || format_time(time).ends_with(new_year))) {
            canvas.rule(x_of(time), plot_top, x_of(time), plot_bottom + 5);
            canvas.text(x_of(time), plot_bottom + 20, format_time(time).substr(0, label_size), 20,
                        R"(text-anchor="middle")");
            free_from = x_of(time) + 8.0 * static_cast<double>(label_size) + 15;
        }
    }
    for (size_t i = 0; i < lines.size(); ++i) {
        canvas.out << R"(<path fill="none" stroke-width="2.5" stroke-linejoin="round" stroke-linecap="round" stroke=")"
                   << chart_colours.at(i) << R"(" d=")";
        for (size_t time = 0, run = 0; time < times.size(); ++time) {
            const double value = lines[i].values[time];
            if ((run = std::isfinite(value) ? run + 1 : 0) > 0) {
                canvas.out << fmt::format("{}{:.1f} {:.1f}h0", run == 1 ? 'M' : 'L', x_of(times[time]), y_of(value));
            }
        }
        canvas.out << "\"/>\n";
        if (const double y = plot_top + 22.0 * static_cast<double>(i); !lines[i].name.empty()) {
            canvas.box(right + 20, y, 12, 12, chart_colours.at(i));
            canvas.text(right + 38, y + 11, lines[i].name, 25);
        }
    }
}

} // namespace

std::string statistics_svg(const Statistics& statistics) {
    const bool is_bars = statistics.times.size() == 1;
    std::vector<Line> lines = lines_of(statistics);
    lines.resize(std::min(lines.size(), is_bars ? most_bars : chart_colours.size()));

    std::vector<std::string> notes;
    if (!statistics.unit.empty() && !statistics.has_ratio) {
        notes.push_back("in " + statistics.unit);
    }
    if (is_bars) {
        notes.push_back(format_time(statistics.times[0]) +
                        (statistics.ends.empty() ? "" : " to " + format_time(statistics.ends[0])));
    } else if (!statistics.ends.empty()) {
        notes.emplace_back("in each interval, shown at its start");
    }
    if (lines.size() < statistics.series.size()) {
        notes.push_back(fmt::format("the {} largest of {} groups", lines.size(), statistics.series.size()));
    }

    Canvas canvas;
    canvas.out << fmt::format(
                      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" )"
                      R"(font-family="sans-serif" font-size="13" fill="#222" role="img">)",
                      chart_width, chart_height)
               << "\n<title>" << Escaped{printable(statistics.title)} << "</title>\n";
    canvas.box(0, 0, chart_width, chart_height, "#fff");
    canvas.text(20, 30, statistics.title, 85, R"(font-size="17" font-weight="bold")");
    canvas.text(20, 50, fmt::to_string(fmt::join(notes, "; ")), 120, R"(fill="#555")");
    if (is_bars) {
        draw_bars(lines, canvas);
    } else if (!lines.empty()) {
        draw_lines(lines, statistics.times, canvas);
    }
    canvas.text(chart_width - 12, chart_height - 12, data_credit, 60,
                R"(text-anchor="end" font-size="11" fill="#555")");
    return (canvas.out << "</svg>\n").str();
}

} // namespace osmdex
