#pragma once

#include "changesets/publisher.hpp"
#include "replication/diff.hpp"
#include "replication/follower.hpp"

namespace osmdex {

/// Publishes the changesets of each commit. A new one begins at the store's present commit.
std::unique_ptr<Output> publishing_output(const Store& store, std::unique_ptr<Publisher> publisher, Revisit revisit);

/// Hands each commit's sequence to the workers, and keeps the store from pruning what they still need.
std::unique_ptr<Output> queue_output(const Store& store, const std::string& url, Duration timeout);

/// Removes an output's cursor and waiting list, so that it no longer holds pruning back.
void forget_output(Transaction& transaction, const std::string& name);

/// The outputs that a store can have beside its index.
inline constexpr std::array output_names{"changesets", "osmcha", "queue"};

/// The outputs that the store keeps a cursor for, each with what it has yet to do, in words; empty if nothing.
std::map<std::string, std::string> unfinished_work(const Snapshot& snapshot);

/// The changesets that an output will look at again.
Waiting read_waiting(const Transaction& transaction, const std::string& output);

/// Gives each publisher's entry in a store's status the length of its waiting list, in place of that list's cursor.
void add_waiting_to_status(const Store& store, Json& status);

/// Throws Refusal if the diff's changes carry no changeset ids.
void require_changeset_ids(const Diff& diff);

} // namespace osmdex
