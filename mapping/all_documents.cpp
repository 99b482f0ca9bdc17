#include "mapping/all_documents.hpp"

namespace osmdex {

Tally& Tally::operator+=(const Tally& other) {
    read += other.read;
    written += other.written;
    std::ranges::transform(by_issue, other.by_issue, by_issue.begin(), std::plus{});
    return *this;
}

AllDocuments::AllDocuments(const Dataset& data, Selection selection, std::optional<std::vector<ObjectId>> only)
    : m_data(data), m_selection(std::move(selection)) {
    if (only) {
        m_wanted.emplace(data, std::move(only),
                         [this](std::string_view text) { return m_selection.filter.allows_tags_from(text); });
        return;
    }
    progress().begin("locating", data.total_versions());
    m_members.emplace(data, [&](std::span<const Object> objects) { count(objects); });
}

void AllDocuments::count_scripted() {
    if (!m_selection.script) {
        return;
    }
    progress().begin("trying the script");
    m_key_counts.clear();
    const auto list_keys = [](const Document& document, Text& out) {
        VarintWriter(out).number(document.object.tags.size());
        for (const Tag& tag : document.object.tags) {
            VarintWriter(out).string(tag.key);
        }
    };
    const auto count_keys = [&](std::string_view keys) {
        for (VarintReader in(keys); !in.at_end();) {
            for (size_t left = in.count(); left > 0; --left) {
                ++m_key_counts[std::string(in.string())];
            }
        }
    };
    for (const Type type : all_types) {
        m_candidates[type] = encode(type, list_keys, count_keys).written;
    }
}

uint64_t AllDocuments::candidates() const {
    return m_candidates[Type::node] + m_candidates[Type::way] + m_candidates[Type::relation];
}

void AllDocuments::count(std::span<const Object> objects) {
    // A block spells out each key once, so its address stands for it.
    std::unordered_map<const char*, std::pair<std::string_view, uint64_t>> keys;
    uint64_t candidates = 0;
    for_each_object(objects, [&](Versions versions) {
        if (m_selection.admits(versions.back())) {
            ++candidates;
            for (const Tag& tag : versions.back().tags) {
                ++keys.try_emplace(tag.key.data(), tag.key, 0).first->second.second;
            }
        }
    });
    const std::scoped_lock lock(m_mutex);
    // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): a sum has no order
    for (const auto& [address, counted] : keys) {
        m_key_counts[std::string(counted.first)] += counted.second;
    }
    m_candidates[objects.front().type] += candidates;
    progress().advance(objects.size());
}

Tally AllDocuments::encode(Type type, const Encoder& encoder, const std::function<void(std::string_view)>& sink) const {
    struct Job {
        Job(const AllDocuments& all, Encoder own_encoder)
            : reader(all.m_data, all.members()), encoder(std::move(own_encoder)), builder(all.m_selection) {}

        ObjectReader reader;
        Encoder encoder;
        DocumentBuilder builder;
        Text text;
        Tally tally;
    };
    const auto work = [&](Job& job, std::span<const Object> objects) {
        MembersAt members(job.reader, {});
        for_each_object(objects, [&](Versions versions) {
            const Object& object = versions.back();
            if (m_wanted && !(m_selection.admits(object) && m_wanted->wants(object.object_id()))) {
                return;
            }
            job.tally.read += object.state == State::implied ? 0 : 1;
            job.reader.trim();
            if (const auto document = job.builder.build(object, members)) {
                const size_t size_before = job.text.size();
                job.encoder(*document, job.text);
                if (job.text.size() > size_before) {
                    ++job.tally.written;
                    ++job.tally.with(document->geometry().issue);
                }
            }
        });
    };
    Tally total;
    const auto write = [&](Job& job) {
        sink(job.text.view());
        job.text.clear();
        progress().advance(job.tally.written);
        total += std::exchange(job.tally, {});
    };
    scan<Job>(m_wanted ? *m_wanted : m_data, type, work, write, *this, encoder);
    return total;
}

} // namespace osmdex
