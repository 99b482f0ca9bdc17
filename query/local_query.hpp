#pragma once

#include "mapping/document_options.hpp"
#include "query/hit_sorter.hpp"
#include "query/nearby.hpp"

namespace osmdex {

/// Answers a question from files or a store. It makes the documents that an index of that data would have, and tests
/// those.
class LocalQuery : public HitFinder {
public:
    /// `store` is `data` if that is a store, and else null. Both must outlive it.
    LocalQuery(const Dataset& data, const Snapshot* store, DocumentOptions documents, Question question);

    uint64_t count() override;
    bool run(const Visit& visit) override;

private:
    /// Gets a hit with its document's JSON, and returns whether to go on.
    using Take = std::function<bool(const Feature&, std::string_view)>;

    std::optional<std::vector<ObjectId>> candidates(double radius) const;
    /// Returns how many hits there are, unless `take` stops it. Without `take`, it only counts.
    uint64_t search(std::optional<std::vector<ObjectId>> only, double radius, const Take& take) const;
    bool run_sorted(const Visit& visit) const;
    Rank rank_of(const Feature& hit) const;

    const Dataset& m_data;
    const Snapshot* m_store;
    DocumentOptions m_documents;
    Question m_question;
};

} // namespace osmdex
