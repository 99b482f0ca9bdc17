#pragma once

#include "changesets/destination.hpp"
#include "changesets/formats.hpp"
#include "changesets/info_source.hpp"
#include "changesets/waiting.hpp"
#include "net/remote_folder.hpp"

namespace osmdex {

struct PublishOptions {
    std::string destination; ///< a folder or an s3:// URL
    std::string osm_api;
    std::string changeset_feed; ///< used in place of the API
    std::string osmcha_url;
    std::string osmcha_token;
    size_t uploads = 8;
    Duration timeout = std::chrono::minutes(2);
    Duration patience = std::chrono::seconds(15);
    Durability durability = Durability::synced;

    bool has_target() const { return !destination.empty() || !osmcha_url.empty(); }
};

/// Takes changesets somewhere. Some must be taken there again later, and wait for that.
class Publisher {
public:
    virtual ~Publisher() = default;

    /// Names its cursor and its waiting list.
    virtual std::string name() const = 0;

    /// Publishes `touched`, and whichever of `revisited` need it, and brings `waiting` up to date. A service that
    /// only delays the work does not make it throw; see `delay`.
    virtual void publish(const Snapshot& snapshot, std::span<const uint32_t> touched,
                         std::span<const uint32_t> revisited, Waiting& waiting) = 0;

    /// Whether the target keeps whatever arrives last, so that writers must take turns.
    virtual bool needs_turns() const { return false; }

    /// Why a changeset that waits has not arrived; empty if those that wait have arrived, and may only get better.
    virtual std::string why_undone(const Waiting& /*waiting*/) const { return {}; }

    /// Says what has been done.
    virtual void report(const Waiting& waiting) const = 0;

    /// Why the last call left work waiting that was due; empty if it left none.
    std::string delay;
};

/// Builds changesets with their metadata.
class Reporter {
public:
    explicit Reporter(const PublishOptions& options);

    bool has_source() const { return m_source != nullptr; }

    /// What the source knows of `ids`. If it cannot be asked, `failure` says why.
    InfoById fetch(const Snapshot& snapshot, std::span<const uint32_t> ids, std::string& failure);

    /// Calls `use` with the report of a changeset, unless the store has no edit of it. `info` may be null.
    static bool with_report(StoreReader& reader, uint32_t id, const ChangesetInfo* info,
                            const std::function<void(const ChangesetReport&)>& use);

private:
    std::unique_ptr<InfoSource> m_source;
};

/// The publishers that the options ask for: files first, then OSMCha.
std::vector<std::unique_ptr<Publisher>> make_publishers(const PublishOptions& options);

std::unique_ptr<Publisher> file_publisher(const PublishOptions& options);
std::unique_ptr<Publisher> osmcha_publisher(const PublishOptions& options);

/// The changesets of one diff. Nothing if the store does not have that diff.
std::optional<Commit> find_sequence(const Snapshot& snapshot, int64_t sequence, const Source* source = nullptr);

} // namespace osmdex
