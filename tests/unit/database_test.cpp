#include "base/context.hpp"
#include "store/transaction.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>
#include <random>

namespace osmdex {
namespace {

using Model = std::map<std::string, std::string>;

class Databases : public testing::Test {
protected:
    Databases() { Database::create(head()); }

    Path head() const { return m_folder.path("data"); }
    /// Segments are tiny, so that layers have many.
    const Database& database() const { return m_database; }

    uint64_t folder_size() const {
        uint64_t size = 0;
        for (const auto& file : std::filesystem::directory_iterator(m_folder.path())) {
            size += file.file_size();
        }
        return size;
    }

    static Model content_of(const Transaction& transaction) {
        Model found;
        for (auto entry = transaction.seek(Table::ways, ""); entry;
             entry = transaction.seek(Table::ways, entry->key + '\0')) {
            found[entry->key] = entry->value;
        }
        return found;
    }

    /// Makes random changes to both.
    void change(Transaction& transaction, Model& model, size_t count) {
        for (size_t i = 0; i < count; ++i) {
            const std::string key = random_key();
            if (m_random() % 3 == 0) {
                transaction.erase(Table::ways, key);
                model.erase(key);
            } else {
                transaction.put(Table::ways, key,
                                model[key] = std::string(m_random() % 200, static_cast<char>(m_random())));
            }
        }
    }

    std::string random_key() { return std::to_string(m_random() % 3000); }
    size_t pick(size_t limit) { return m_random() % limit; }

private:
    test::TempDir m_folder;
    Database m_database{[this] { return head(); }, 30'000};
    std::mt19937 m_random{8};
};

TEST_F(Databases, AgreeWithAStandardMap) {
    run_transaction(database(), [](Transaction& transaction) {
        transaction.put(Table::nodes, "z", "before");
        transaction.put(Table::relations, "", "after");
    });
    Model committed;
    for (int round = 0; round < 120; ++round) {
        const Context job;
        job.limit_memory(round % 3 == 0 ? 100'000 : MemoryBudget().total); // so that some write before they commit
        Model model = committed;
        Transaction transaction(database(), Access::write);
        job.run([&] { change(transaction, model, 1 + pick(round % 10 == 0 ? 1500 : 60)); });
        for (int i = 0; i < 5 && !model.empty(); ++i) {
            ASSERT_EQ(transaction.last_key(Table::ways), model.rbegin()->first) << round;
            transaction.erase(Table::ways, model.extract(std::prev(model.end())).key());
        }
        for (int i = 0; i < 50; ++i) {
            const std::string key = random_key();
            const auto next = model.lower_bound(key);
            ASSERT_EQ(transaction.seek_key(Table::ways, key),
                      next == model.end() ? std::nullopt : std::optional(next->first));
            ASSERT_EQ(transaction.get(Table::ways, key),
                      model.contains(key) ? std::optional(model[key]) : std::nullopt);
        }
        if (round % 7 != 6) {
            transaction.commit();
            committed = model;
        }
        ASSERT_TRUE(content_of(Transaction(database(), Access::read)) == committed) << round;
    }
    EXPECT_GT(database().open_layers().back().size(), 2U);
    EXPECT_EQ(Transaction(database(), Access::read).last_key(Table::cells), std::nullopt);
}

TEST_F(Databases, AreWholeIfAMergeIsStoppedHalfWay) {
    Model model;
    run_transaction(database(), [&](Transaction& transaction) { change(transaction, model, 3000); });
    const Context job;
    job.cancel();
    job.run([&] { run_transaction(database(), [&](Transaction& transaction) { change(transaction, model, 3000); }); });
    EXPECT_EQ(database().open_layers().size(), 2U);
    EXPECT_TRUE(content_of(Transaction(database(), Access::read)) == model);

    run_transaction(database(), [&](Transaction& transaction) { change(transaction, model, 1); });
    EXPECT_EQ(database().open_layers().size(), 1U);
    EXPECT_TRUE(content_of(Transaction(database(), Access::read)) == model);
}

TEST_F(Databases, DoNotGrowForAReaderThatStalls) {
    Model model;
    run_transaction(database(), [&](Transaction& transaction) { change(transaction, model, 20'000); });
    const Model then = model;
    const uint64_t size = folder_size();
    const Transaction stalled(database(), Access::read);
    for (int round = 0; round < 300; ++round) {
        run_transaction(database(), [&](Transaction& transaction) { change(transaction, model, 50); });
        ASSERT_LT(folder_size(), size * 3 / 2) << round;
    }
    EXPECT_TRUE(content_of(stalled) == then);
}

TEST(Segments, FindEveryKeyWhateverTheShapeOfTheirTree) {
    for (const int64_t count : {1, 63, 64, 65, 4095, 4096, 4097, 4160}) {
        const test::TempDir folder;
        const Database database([&] { return folder.path("data"); });
        Database::create(folder.path("data"));
        run_transaction(database, [&](Transaction& transaction) {
            for (int64_t i = 0; i < count; ++i) {
                transaction.put(Table::ways, number_key(2 * i), std::to_string(i));
            }
        });
        const Transaction transaction(database, Access::read);
        for (int64_t i = 0; i < count; ++i) {
            ASSERT_EQ(transaction.seek(Table::ways, number_key(2 * i - 1)).value().value, std::to_string(i)) << count;
        }
        EXPECT_EQ(transaction.last_key(Table::ways), number_key(2 * count - 2));
    }
}

} // namespace
} // namespace osmdex
