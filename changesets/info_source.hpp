#pragma once

#include "base/units.hpp"
#include "changesets/info.hpp"

namespace osmdex {

/// Where changesets' comments and other metadata come from.
class InfoSource {
public:
    /// When a changeset made its first edit.
    using FirstEdit = std::function<Time(uint32_t)>;

    virtual ~InfoSource() = default;

    /// Adds what it knows of `ids` to `found`. Throws Outage if it cannot ask; what it has added by then holds.
    virtual void fetch(std::span<const uint32_t> ids, const FirstEdit& first_edit, InfoById& found) = 0;
};

/// The OSM API, one request at a time. It retries for `patience`, and stays away for as long as it is told to.
std::unique_ptr<InfoSource> osm_api_source(const std::string& url, Duration timeout, Duration patience);

/// The replication feed of changesets.
std::unique_ptr<InfoSource> changeset_feed_source(const std::string& location, Duration timeout, Duration patience);

} // namespace osmdex
