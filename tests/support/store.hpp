#pragma once

#include "support/cluster.hpp"
#include "support/feed.hpp"

namespace osmdex::test {

/// A store and the feed that it follows.
class StoreFixture {
public:
    Mirror& feed() { return m_feed; }
    std::string store() const { return m_home.path("store"); }

    /// Imports into the store alone; throws if that fails.
    void make_store(const std::string& file, const Args& options = {}) const;

    /// Always names a source, since a real file's header names a public feed.
    Args update_args(const Args& options = {}) const;
    Outcome update(const Args& options = {}) const { return run_osmdex(update_args(options)); }
    Outcome apply_files(const Args& files) const { return run_osmdex(Args{"update", "--store", store()} + files); }
    Process follow(const Args& options = {}) const;

    /// What `status --json` prints, whatever its exit status.
    Json status() const;

private:
    TempDir m_home;
    Mirror m_feed;
};

class StoreTest : public testing::Test, public StoreFixture {};

class StoreServerTest : public ServerTest, public StoreFixture {
protected:
    /// Imports into store and index, as of sequence 0; throws if that fails.
    void start_from(const std::string& opl, const Args& options = {});

    /// Waits until store and index have reached the sequence.
    bool reaches(int sequence) const;

    void refresh() const { call_cluster("POST", "/" + alias() + "/_refresh"); }

    /// Whether the index holds exactly the documents of an export, whichever keys have fields.
    testing::AssertionResult index_equals_file(const std::string& file, const Args& options = {}) const;
    testing::AssertionResult index_equals(const std::string& opl, const Args& options = {}) const;
};

} // namespace osmdex::test
