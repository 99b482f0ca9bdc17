#include "indexer/loading/index_load.hpp"

#include "base/error.hpp"
#include "base/lease.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/time.hpp"
#include "mapping/document.hpp"
#include "osm/object.hpp"

#include <condition_variable>
#include <random>

namespace osmdex {
namespace {

constexpr auto refresh_setting = "index.refresh_interval";
constexpr auto shards_setting = "index.number_of_shards";
constexpr auto expansion_setting = "index.auto_expand_replicas";

/// osmdex's default settings as a server would take them that has refused them with this reply. Elastic Serverless
/// manages shards and replicas itself, and a cluster that is balanced over zones, as Amazon's, wants a copy for each.
Json fitted_to_refusal(Json defaults, std::string_view reply) {
    constexpr std::string_view zones_follow = "a multiple of total awareness attributes [";
    if (reply.contains("not available when running in serverless mode")) {
        return Json::object();
    }
    if (const size_t at = reply.find(zones_follow);
        at != std::string_view::npos && defaults.contains(expansion_setting)) {
        const std::string_view rest = reply.substr(at + zones_follow.size());
        defaults[expansion_setting] =
            fmt::format("0-{}", parse_number<int>(rest.substr(0, rest.find(']'))).value_or(2) - 1);
    }
    return defaults;
}

std::string new_load_id() {
    std::string time = format_time(now());
    std::erase_if(time, [](char c) { return c < '0' || c > '9'; });
    return fmt::format("{}{:08x}", time, std::random_device()());
}

} // namespace

IndexLoad::IndexLoad(Cluster& cluster, IndexNames names, const LoadOptions& options)
    : m_cluster(cluster), m_names(std::move(names)), m_options(options), m_id(new_load_id()) {
    auto entries = list_indices(m_cluster, m_names);
    std::set<std::string> dead;
    for (const IndexEntry& entry : entries) {
        if (is_unpublished(entry, m_names) && !lease_is_live(entry.lease)) {
            dead.insert(entry.name);
        }
    }
    // A load may have published and ended since the listing. Only one taken after its end can tell.
    if (!dead.empty()) {
        entries = list_indices(m_cluster, m_names);
    }
    if (m_options.resume) {
        adopt(entries);
    }
    for (const IndexEntry& entry : entries) {
        for (const auto& [alias, definition] : entry.aliases) {
            m_aliases_in_use.insert(alias);
        }
        const bool is_abandoned = dead.contains(entry.name) && is_unpublished(entry, m_names) && entry.load != m_id;
        if (is_abandoned || is_replaced(entry, m_names)) {
            log::info("removing {}, which {} left behind", entry.name,
                      is_abandoned ? "an unfinished import" : "the last import");
            remove(entry.name);
        }
    }
    check_name(entries);
    const auto follows_another_store = [&](const IndexEntry& entry) {
        return is_serving(entry, m_names) && entry.load != m_options.previous_load &&
               json_at(entry.meta, "/osmdex/commit").is_number();
    };
    if (std::ranges::any_of(entries, follows_another_store)) {
        log::warning("\"{}\" is kept current by a store that this import does not name; that store's settings are not "
                     "used, and its updates will stop",
                     m_names.name());
    }
    write_marks(m_bodies.size(), new_lease());
    m_renewer = std::jthread([this](const std::stop_token& stop) { keep_marking(stop); });
}

void IndexLoad::remove(const std::string& index) {
    if (const auto reason = try_to_delete(m_cluster, index)) {
        log::warning("{} is no longer used, and will be deleted later, as the server will not now: {}", index, *reason);
    }
}

void IndexLoad::adopt(const std::vector<IndexEntry>& entries) {
    const auto delivered = [&](const IndexEntry& entry) {
        return is_unpublished(entry, m_names) ? entry.meta["osmdex"].value("delivered", uint64_t{0}) : 0;
    };
    const auto furthest = std::ranges::max_element(entries, {}, delivered);
    if (furthest == entries.end() || delivered(*furthest) == 0) {
        return log::info("no interrupted import of \"{}\" had got anywhere, so this one starts afresh", m_names.name());
    }
    if (lease_is_live(furthest->lease)) {
        fail("the import into {} may still be running; if it died on another host, that shows within {}",
             furthest->name, format_duration(10 * lease_renewal));
    }
    m_id = furthest->load;
    m_fingerprint = furthest->meta["osmdex"].value("fingerprint", "");
    m_delivered = delivered(*furthest);
    m_has_progress = m_is_kept = true;
    for (const IndexEntry& entry : entries) {
        if (entry.load == m_id) {
            m_bodies[std::string(m_names.suffix_of(entry.name))]["mappings"]["_meta"] = entry.meta;
        }
    }
}

uint64_t IndexLoad::begin(const std::string& fingerprint) {
    const std::scoped_lock lock(m_mutex);
    if (m_has_progress && fingerprint != m_fingerprint) {
        fail("the interrupted import of \"{}\" had other files or options, or another version of osmdex; give the "
             "same, or leave out --resume to start afresh",
             m_names.name());
    }
    m_fingerprint = fingerprint;
    m_is_kept = false;
    return m_delivered;
}

IndexLoad::~IndexLoad() {
    m_renewer = {};
    if (m_may_be_published) {
        return;
    }
    if (m_is_kept) {
        write_marks(m_bodies.size(), Json::object());
        log::info("the unfinished indices are kept: --resume continues, and an import without it removes them");
        return;
    }
    try {
        for (const auto& [suffix, body] : m_bodies) {
            m_cluster.send({.method = "DELETE", .path = "/" + m_names.index(suffix, m_id), .is_cleanup = true});
        }
    } catch (const std::exception& error) {
        log::debug("the next import will remove the unfinished indices: {}", error.what());
    }
}

/// Whether this load takes the place of the one that the index belongs to. An index that has lost its aliases still
/// goes with the rest of its load.
bool IndexLoad::is_superseded(const IndexEntry& entry, const std::vector<IndexEntry>& entries) const {
    return !entry.load.empty() && entry.load != m_id && std::ranges::any_of(entries, [&](const IndexEntry& other) {
        return other.load == entry.load &&
               (is_serving(other, m_names) || (m_options.replace && other.load == m_options.previous_load));
    });
}

void IndexLoad::check_name(const std::vector<IndexEntry>& entries) const {
    const std::string places = m_names.alias(places_suffix);
    for (const IndexEntry& entry : entries) {
        if (m_options.has_places && entry.load.empty() && (entry.name == places || entry.aliases.contains(places))) {
            fail("the name {} is in use, and the places of \"{}\" would need it; add --no-places, or choose another "
                 "--index",
                 places, m_names.name());
        }
        if (entry.aliases.contains(m_names.name()) && !entry.owner.empty() &&
            IndexNames(entry.owner).alias(places_suffix) == m_names.name()) {
            fail("\"{}\" holds the places of \"{}\"; choose another --index", m_names.name(), entry.owner);
        }
        if (m_names.is_public(entry.name)) {
            fail("{} is an index that osmdex did not make, and its name is needed for an alias; "
                 "choose another --index, or delete it yourself",
                 entry.name);
        }
    }
    if (!m_options.replace &&
        std::ranges::any_of(entries, [&](const IndexEntry& entry) { return is_serving(entry, m_names); })) {
        fail("the index \"{}\" already exists at {}; add --replace to replace it, or choose another --index",
             m_names.name(), m_cluster.name());
    }
    const auto serves_history = [&](const IndexEntry& entry) {
        return entry.aliases.contains(m_names.alias("history"));
    };
    if (!m_options.replaces_history && std::ranges::any_of(entries, serves_history)) {
        fail("replacing \"{}\" would delete \"{}\"; add --history to build that anew, or --history=false to delete it",
             m_names.name(), m_names.alias("history"));
    }
}

void IndexLoad::check_size(const std::string& alias, uint64_t documents) {
    if (m_aliases_in_use.contains(alias) && !m_options.force) {
        if (const uint64_t served = count_documents(m_cluster, alias); 2 * documents < served) {
            fail("the new load has {} documents, under half of the {} that \"{}\" serves now; "
                 "add --force if that is meant",
                 documents, served, alias);
        }
    }
}

Json IndexLoad::mark(std::string_view suffix, const Json& lease) const {
    Json meta = m_bodies.find(suffix)->second["mappings"].value("_meta", Json::object());
    meta["osmdex"] = {
        {"index", m_names.index(suffix, m_id)}, {"load", m_id},
        {"documents", documents_version},       {"commit", m_options.commit ? Json(*m_options.commit) : Json()},
        {"data_time", m_data_time.load()},      {"lease", lease},
        {"fingerprint", m_fingerprint},         {"delivered", m_delivered.load()}};
    return meta;
}

void IndexLoad::create(std::string_view suffix, Json body, uint64_t expected_bytes) {
    constexpr uint64_t bytes_per_shard = uint64_t{30} << 30U;
    {
        const std::scoped_lock lock(m_mutex);
        m_bodies.insert_or_assign(std::string(suffix), body);
        body["mappings"]["_meta"] = mark(suffix, new_lease());
    }
    Json& settings = body["settings"];
    if (m_options.shards) {
        settings[shards_setting] = *m_options.shards;
    }
    if (m_options.replicas) {
        settings["index.number_of_replicas"] = *m_options.replicas;
    }
    settings[refresh_setting] = "-1";
    body["aliases"][write_alias(suffix)] = {{"is_hidden", true}};
    Json defaults = {{shards_setting, 1 + expected_bytes / bytes_per_shard}};
    if (!settings.contains("index.number_of_replicas")) {
        defaults[expansion_setting] = "0-1";
    }

    const std::string index = m_names.index(suffix, m_id);
    while (true) {
        Json request = body;
        request["settings"].insert(defaults.begin(), defaults.end()); // which leaves the user's own as they are
        const HttpReply reply = m_cluster.send({.method = "PUT", .path = "/" + index, .body = request.dump()});
        // If it exists, the load is resumed, or an earlier try made it and only the reply was lost.
        if (reply.ok() || reply.body.contains("resource_already_exists_exception")) {
            return;
        }
        const Json fitted = fitted_to_refusal(defaults, reply.body);
        if (std::exchange(defaults, fitted) == fitted) {
            fail("cannot create the index {} at {}: {}", index, m_cluster.name(), reason_of(reply));
        }
    }
}

void IndexLoad::write_marks(size_t count, const Json& lease) {
    try {
        for (auto suffix = m_bodies.begin(); count-- > 0 && suffix != m_bodies.end(); ++suffix) {
            const Json meta = mark(suffix->first, lease);
            const HttpReply reply = m_cluster.send_once({.method = "PUT",
                                                         .path = "/" + m_names.index(suffix->first, m_id) + "/_mapping",
                                                         .body = Json{{"_meta", meta}}.dump(),
                                                         .is_cleanup = true});
            m_has_progress = m_has_progress || (reply.ok() && meta["osmdex"]["delivered"] != 0);
        }
    } catch (const std::exception& error) {
        log::debug("could not renew the lease: {}", error.what());
    }
}

void IndexLoad::keep_marking(const std::stop_token& stop) {
    using Clock = std::chrono::steady_clock;
    std::condition_variable_any sleeper;
    std::unique_lock lock(m_mutex);
    const auto start = Clock::now();
    // Each mark changes the cluster's state, so they thin out: an interruption loses about a hundredth of the work.
    const auto pause = [&] {
        return std::clamp<Clock::duration>((Clock::now() - start) / 100, std::chrono::seconds(2), lease_renewal / 2);
    };
    uint64_t noted = m_delivered;
    for (auto renewed = start; !sleeper.wait_for(lock, stop, pause(), [&] { return stop.stop_requested(); });) {
        const bool is_due = Clock::now() - renewed >= lease_renewal;
        const bool has_moved = std::exchange(noted, m_delivered) != m_delivered;
        write_marks(is_due ? m_bodies.size() : (has_moved ? 1 : 0), new_lease());
        renewed = is_due ? Clock::now() : renewed;
    }
}

void IndexLoad::verify(const std::map<std::string, uint64_t>& documents) {
    std::string indices;
    for (const auto& [suffix, sent] : documents) {
        indices += (indices.empty() ? "" : ",") + m_names.index(suffix, m_id);
    }
    m_cluster.call({"POST", "/_refresh", {{"index", indices}}}, "refresh the new indices");
    for (const auto& [suffix, sent] : documents) {
        const std::string index = m_names.index(suffix, m_id);
        if (const uint64_t counted = count_documents(m_cluster, index); counted != sent) {
            fail("the server's count for {} is {}, but {} documents were sent; the aliases are unchanged", index,
                 counted, sent);
        }
        const Json wanted = {{refresh_setting, m_bodies.at(suffix)["settings"].value(refresh_setting, Json())}};
        m_cluster.call({.method = "PUT", .path = "/" + index + "/_settings", .body = wanted.dump()},
                       "turn on refreshing for " + index);
    }
    m_is_kept = true; // whatever fails from here on is no fault of these indices
}

// The index is not deleted in the same request, as the server would refuse all of that while it takes a snapshot.
void IndexLoad::retire(const IndexEntry& entry, Json& actions) const {
    const std::string_view suffix = m_names.suffix_of(entry.name);
    for (const auto& [alias, definition] : entry.aliases) {
        actions.push_back({{"remove", {{"index", entry.name}, {"alias", alias}}}});
        if (m_names.is_public(alias) || alias == m_names.alias(suffix) ||
            alias == m_names.write_alias(suffix, entry.load) || alias == m_names.replaced_alias(suffix, entry.load)) {
            continue;
        }
        if (m_bodies.contains(suffix)) {
            Json moved = definition;
            moved.update({{"index", m_names.index(suffix, m_id)}, {"alias", alias}});
            actions.push_back({{"add", moved}});
        } else {
            log::warning("the alias {} goes with {}, as the new load has no such index", alias, entry.name);
        }
    }
    actions.push_back(
        {{"add", {{"index", entry.name}, {"alias", m_names.replaced_alias(suffix, entry.load)}, {"is_hidden", true}}}});
}

Json IndexLoad::switch_actions(const std::vector<IndexEntry>& entries) const {
    Json actions = Json::array();
    for (const IndexEntry& entry : entries) {
        if (is_superseded(entry, entries)) {
            retire(entry, actions);
            continue;
        }
        for (const auto& [alias, definition] : entry.aliases) {
            if (m_names.is_public(alias)) {
                actions.push_back({{"remove", {{"index", entry.name}, {"alias", alias}}}});
            }
        }
    }
    for (const auto& [suffix, body] : m_bodies) {
        const std::string index = m_names.index(suffix, m_id);
        // An alias has one write index at most, so of two loads that publish at once, one is refused whole.
        actions.push_back({{"add", {{"index", index}, {"alias", m_names.alias(suffix)}, {"is_write_index", true}}}});
        if (parse_type(suffix)) {
            actions.push_back({{"add", {{"index", index}, {"alias", m_names.name()}}}});
        }
    }
    return {{"actions", actions}};
}

void IndexLoad::publish() {
    const auto entries = list_indices(m_cluster, m_names);
    m_renewer = {};
    check_name(entries);
    const std::string actions = switch_actions(entries).dump();
    // Until the outcome is known, these indices may be the only ones, and must not be removed.
    m_may_be_published = true;
    const HttpReply reply = m_cluster.send({.method = "POST", .path = "/_aliases", .body = actions});
    const auto is_live = [&](const IndexEntry& entry) { return entry.load == m_id && is_serving(entry, m_names); };
    if (!reply.ok() && std::ranges::none_of(list_indices(m_cluster, m_names), is_live)) {
        m_may_be_published = false;
        fail("cannot switch the aliases of \"{}\": {}", m_names.name(), reason_of(reply));
    }
    for (const IndexEntry& entry : entries) {
        if (is_superseded(entry, entries)) {
            m_replaced.push_back(entry.name);
        }
    }
}

void IndexLoad::remove_replaced() {
    for (const std::string& index : m_replaced) {
        remove(index);
    }
}

} // namespace osmdex
