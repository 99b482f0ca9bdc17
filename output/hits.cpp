#include "output/hits.hpp"

#include "output/csv.hpp"
#include "output/feature.hpp"
#include "output/page.hpp"
#include "output/table.hpp"

namespace osmdex {
namespace {

constexpr size_t bytes_per_write = 65536;

class TableHits : public HitWriter {
public:
    explicit TableHits(Options options)
        : m_options(std::move(options)),
          m_layout(with_distance({"object", "name", "lon", "lat", "size", "tags"}, "metres")) {}

    void add(const Feature& hit) override {
        constexpr size_t rows_at_once = 2000;
        const auto degrees = [&](int32_t value) {
            Text text;
            return hit.centroid.known() ? (text << Degrees{value, Degrees::Decimals::seven}).str() : "";
        };
        m_rows.push_back(with_distance({to_string(hit.object.object_id()),
                                        shortened(hit.object.tag("name").value_or(""), 40), degrees(hit.centroid.x),
                                        degrees(hit.centroid.y), size_of(hit.measures), summary_of(hit.object)},
                                       fmt::format("{:.0f}", hit.distance.value_or(0))));
        if (m_rows.size() == rows_at_once) {
            finish(false);
        }
    }

    void finish(bool /*truncated*/) override { m_options.sink(m_layout.format(std::exchange(m_rows, {}))); }

private:
    Row with_distance(Row row, std::string cell) const {
        if (m_options.with_distance) {
            row.insert(row.begin(), std::move(cell));
        }
        return row;
    }

    static std::string shortened(std::string_view text, size_t characters) {
        const std::string start = fmt::format("{:.{}}", text, characters);
        return start.size() < text.size() ? start + "…" : start;
    }

    static std::string size_of(const Measures& measures) {
        if (measures.area > 0) {
            return measures.area < 1e6 ? fmt::format("{:.0f} m²", measures.area)
                                       : fmt::format("{:.1f} km²", measures.area / 1e6);
        }
        return measures.length == 0 ? ""
                                    : (measures.length < 1e4 ? fmt::format("{:.0f} m", measures.length)
                                                             : fmt::format("{:.1f} km", measures.length / 1e3));
    }

    /// Keys with a colon are details, such as addresses and translations, and so come last.
    static std::string summary_of(const Object& object) {
        std::string text;
        for (const bool details : {false, true}) {
            for (const Tag& tag : object.tags) {
                if (tag.key != "name" && (tag.key.contains(':')) == details) {
                    text.append(text.empty() ? "" : ", ").append(tag.key).append("=").append(tag.value);
                }
            }
        }
        return shortened(text, 70);
    }

    Options m_options;
    TableLayout m_layout;
    std::vector<Row> m_rows;
};

class CsvHits : public HitWriter {
public:
    explicit CsvHits(Options options) : m_options(std::move(options)) {
        m_text << "type,id,name,lon,lat," << (m_options.with_distance ? "distance_m," : "")
               << "length_m,area_m2,tags\n";
    }

    void add(const Feature& hit) override {
        m_text << name_of(hit.object.type) << ',' << hit.object.id << ',' << Cell{hit.object.tag("name").value_or("")};
        if (hit.centroid.known()) {
            m_text << ',' << Degrees{hit.centroid.x} << ',' << Degrees{hit.centroid.y};
        } else {
            m_text << ",,";
        }
        if (hit.distance) {
            m_text << ',' << Rounded{*hit.distance};
        }
        Text tags;
        tags << '{';
        for (Separator comma; const Tag& tag : hit.object.tags) {
            tags << comma << Quoted{tag.key} << ':' << Quoted{tag.value};
        }
        m_text << ',' << Rounded{hit.measures.length + hit.measures.perimeter} << ',' << Rounded{hit.measures.area}
               << ',' << JsonCell{(tags << '}').view()} << '\n';
        if (m_text.size() > bytes_per_write) {
            finish(false);
        }
    }

    void finish(bool /*truncated*/) override {
        m_options.sink(m_text.view());
        m_text.clear();
    }

private:
    Options m_options;
    Text m_text;
};

/// A feature collection, by itself or inside a map page.
class GeoJsonHits : public HitWriter {
public:
    explicit GeoJsonHits(Options options) : m_options(std::move(options)) {}

    void add(const Feature& hit) override {
        Text more;
        if (hit.distance) {
            more << R"("@distance":)" << Rounded{*hit.distance} << ',';
        }
        write_feature(hit.object, hit.shape, Metadata::include, m_text << FeatureCollectionWriter::separator,
                      more.view());
        if (m_text.size() > bytes_per_write) {
            m_collection.write(m_text.view());
            m_text.clear();
        }
    }

    void finish(bool truncated) override {
        m_collection.write(m_text.view());
        m_collection.finish(truncated);
        if (m_options.format == HitFormat::html) {
            m_options.sink(hits_page_end());
        }
    }

private:
    void write(std::string_view geojson) {
        if (m_options.format != HitFormat::html) {
            return m_options.sink(geojson);
        }
        if (!std::exchange(m_page_has_begun, true)) {
            m_options.sink(page_start(m_options.title));
        }
        m_options.sink(as_page_data(geojson));
    }

    Options m_options;
    FeatureCollectionWriter m_collection{[this](std::string_view geojson) { write(geojson); }};
    Text m_text;
    bool m_page_has_begun = false;
};

} // namespace

std::unique_ptr<HitWriter> HitWriter::make(Options options) {
    switch (options.format) {
    case HitFormat::table:
        return std::make_unique<TableHits>(std::move(options));
    case HitFormat::csv:
        return std::make_unique<CsvHits>(std::move(options));
    default:
        return std::make_unique<GeoJsonHits>(std::move(options));
    }
}

} // namespace osmdex
