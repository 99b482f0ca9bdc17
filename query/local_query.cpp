#include "query/local_query.hpp"

#include "base/varint.hpp"
#include "mapping/document_reader.hpp"
#include "names/importance.hpp"
#include "names/name_keys.hpp"
#include "names/typed_text.hpp"

#include <bit>

namespace osmdex {
namespace {

/// Tests a document against all of a question but its distance. Each thread uses its own copy.
class Conditions {
public:
    explicit Conditions(const Question& question) : m_question(question), m_name(question.name) {
        if (question.contains) {
            Shape point;
            point.add(Part::point, {&*question.contains, 1});
            m_question.intersects.emplace_back(point);
        }
    }

    bool hold_for(const Document& document) const {
        const Shape& shape = document.geometry();
        return std::ranges::all_of(m_question.intersects,
                                   [&](const Region& region) { return region.intersects(shape); }) &&
               (!m_question.within || m_question.within->covers(shape)) &&
               (!m_question.contains || (shape.kind == Kind::polygon && document.built.measures().area > 0)) &&
               (!m_name || m_name->is_among(name_terms(document.object))) && passes_filter(document);
    }

    std::optional<double> distance_to(const Shape& shape) const {
        return m_question.near ? std::optional(m_question.near->distance_to(shape)) : std::nullopt;
    }

private:
    bool passes_filter(const Document& document) const {
        if (document.substitute == nullptr) {
            return m_question.filter.matches({document.object, document.built});
        }
        return m_question.filter.matches({document.object, Measured(document.geometry(), document.built.measures())});
    }

    Question m_question;
    std::optional<TypedText> m_name;
};

/// Ends a scan early.
struct HasEnough : std::exception {};

} // namespace

LocalQuery::LocalQuery(const Dataset& data, const Snapshot* store, DocumentOptions documents, Question question)
    : m_data(data), m_store(store), m_documents(std::move(documents)), m_question(std::move(question)) {
    m_question.filter.require_no_authorship();
    // This spares most objects their shapes. After a script, the filter has to see what the script has made of them.
    Selection& selection = m_documents.selection;
    if (!selection.script) {
        selection.filter = selection.filter & std::exchange(m_question.filter, {});
        selection.skip_untagged = selection.skip_untagged || m_question.name;
    }
    if (m_question.contains) {
        selection.filter = selection.filter & Filter("geometry:polygon");
    }
}

std::optional<std::vector<ObjectId>> LocalQuery::candidates(double radius) const {
    Confines confines;
    std::ranges::transform(m_question.intersects, std::back_inserter(confines), &Region::boxes);
    if (m_question.within) {
        confines.push_back(m_question.within->boxes());
    }
    if (const auto& point = m_question.contains) {
        confines.push_back({{*point, *point}});
    }
    if (m_question.near) {
        confines.push_back(m_question.near->boxes_within(radius));
    }
    return m_store != nullptr ? objects_within(*m_store, confines, m_documents.selection) : std::nullopt;
}

// Hits go from the threads that find them to the one that shows them as JSON, and are read like those of a server.
uint64_t LocalQuery::search(std::optional<std::vector<ObjectId>> only, double radius, const Take& take) const {
    const TagFields none;
    const auto encode = [&, conditions = Conditions(m_question),
                         writer = DocumentWriter(none, none, m_documents.metadata)](const Document& document,
                                                                                    Text& out) mutable {
        if (!conditions.hold_for(document)) {
            return;
        }
        const double distance = conditions.distance_to(document.geometry()).value_or(0);
        if (distance > radius || std::isinf(distance)) {
            return;
        }
        Text text;
        if (take) {
            writer.write(document, text);
        }
        VarintWriter record(out);
        record.number(std::bit_cast<uint64_t>(document.object.id));
        record.number(std::bit_cast<uint64_t>(distance));
        record.string(text.view());
    };
    const AllDocuments all(m_data, m_documents.selection, std::move(only));
    DocumentReader reader;
    uint64_t found = 0;
    for (const Type type : all_types) {
        const auto decode = [&](std::string_view records) {
            for (VarintReader in(records); take && !in.at_end();) {
                const auto id = std::bit_cast<Id>(in.number());
                const auto distance = std::bit_cast<double>(in.number());
                const std::string_view json = in.string();
                rapidjson::Document document;
                Feature& hit = reader.read({type, id}, document.Parse(json.data(), json.size()));
                hit.distance = m_question.near ? std::optional(distance) : std::nullopt;
                if (!take(hit, json)) {
                    throw HasEnough();
                }
            }
        };
        try {
            found += m_documents.selection.filter.allows(type) ? all.encode(type, encode, decode).written : 0;
        } catch (const HasEnough&) {
            break;
        }
    }
    return found;
}

uint64_t LocalQuery::count() {
    return search(candidates(m_question.radius), m_question.radius, nullptr);
}

bool LocalQuery::run(const Visit& visit) {
    if (m_question.sort || m_question.near || m_question.contains || m_question.name) {
        return run_sorted(visit);
    }
    uint64_t found = 0;
    search(candidates(INFINITY), INFINITY, [&](const Feature& hit, std::string_view) {
        if (++found <= m_question.most_hits()) {
            visit(hit);
        }
        return found <= m_question.most_hits();
    });
    return found > m_question.most_hits();
}

Rank LocalQuery::rank_of(const Feature& hit) const {
    if (m_question.sort || m_question.near || m_question.contains) {
        return Rank::of(hit, m_question.sort ? m_question.sort->key : (m_question.near ? "@distance" : "@area"));
    }
    const bool is_exact = std::ranges::contains(name_terms(hit.object), whole_term(words_of(*m_question.name)));
    return {Rank::number, -importance_of(hit.object, hit.measures.area) - (is_exact ? 1 : 0)};
}

bool LocalQuery::run_sorted(const Visit& visit) const {
    // For the nearest few, it looks further and further until it has more than it needs.
    constexpr double first_radius = 200;
    const bool widens = m_store != nullptr && m_question.near && !m_question.sort && m_question.limit > 0;
    for (double tried = widens ? first_radius : INFINITY;; tried *= 5) {
        auto only = candidates(std::min(tried, m_question.radius));
        const double radius = only ? std::min(tried, m_question.radius) : m_question.radius;
        HitSorter sorter(m_question.sort && m_question.sort->is_descending, m_question.most_hits());
        search(std::move(only), radius, [&](const Feature& hit, std::string_view json) {
            sorter.add(rank_of(hit), hit, [&] { return std::string(json); });
            return true;
        });
        if (sorter.is_over_limit() || radius == m_question.radius) {
            sorter.read(visit);
            return sorter.is_over_limit();
        }
        tried = tried > 4e7 ? INFINITY : tried; // further than that, there is nothing on the globe
    }
}

} // namespace osmdex
