// The forms of PBF that the format allows and the usual writers do not use.

#include "support/documents.hpp"
#include "support/store.hpp"

#include <protozero/pbf_writer.hpp>
#include <zstd.h>

namespace osmdex::test {
namespace {

using protozero::pbf_writer;

enum class Lists { packed, unpacked, split };

std::string message_of(const std::function<void(pbf_writer&)>& fill) {
    std::string bytes;
    pbf_writer writer(bytes);
    fill(writer);
    return bytes;
}

std::string pbf_blob(const std::string& type, const std::string& content, bool with_zstd = false) {
    const std::string blob = message_of([&](pbf_writer& out) {
        if (!with_zstd) {
            return out.add_bytes(1, content);
        }
        std::string packed(ZSTD_compressBound(content.size()), '\0');
        packed.resize(ZSTD_compress(packed.data(), packed.size(), content.data(), content.size(), 3));
        out.add_uint64(2, content.size());
        out.add_bytes(7, packed);
    });
    const std::string header = message_of([&](pbf_writer& out) {
        out.add_string(1, type);
        out.add_uint64(3, blob.size());
    });
    return std::string(3, '\0') + static_cast<char>(header.size()) + header + blob;
}

std::string pbf_header(std::optional<int64_t> time = std::nullopt) {
    return message_of([&](pbf_writer& out) {
        out.add_string(4, "OsmSchema-V0.6");
        if (time) {
            out.add_int64(32, *time);
        }
    });
}

constexpr auto block_as_opl = "n1 Ta=b,c=d x1 y2\nn2 x3 y4\nw1 Ta=b,c=d Nn1,n2\nr1 Ta=d Mn1@a,w1@b\n";

std::string pbf_block(Lists form) {
    // A signed number n is written as 2n, or as -2n - 1 if it is negative.
    const auto lists = [&](pbf_writer& out, const std::map<int, std::vector<uint64_t>>& fields) {
        for (const auto& [field, numbers] : fields) {
            const auto middle = form == Lists::split ? numbers.begin() + 1 : numbers.end();
            if (form == Lists::unpacked) {
                for (const uint64_t number : numbers) {
                    out.add_uint64(field, number);
                }
            } else {
                out.add_packed_uint64(field, numbers.begin(), middle);
                out.add_packed_uint64(field, middle, numbers.end());
            }
        }
    };
    return message_of([&](pbf_writer& block) {
        const auto group = [&](int field, const std::map<int, std::vector<uint64_t>>& fields) {
            block.add_message(2, message_of([&](pbf_writer& out) {
                                  out.add_message(field, message_of([&](pbf_writer& object) {
                                                      if (!fields.contains(1)) {
                                                          object.add_int64(1, 1);
                                                      }
                                                      lists(object, fields);
                                                  }));
                              }));
        };
        block.add_message(1, message_of([](pbf_writer& strings) {
                              for (const char* text : {"", "a", "b", "c", "d"}) {
                                  strings.add_string(1, text);
                              }
                          }));
        group(2, {{1, {2, 2}}, {8, {40'000'000, 40'000'000}}, {9, {20'000'000, 40'000'000}}, {10, {1, 2, 3, 4, 0, 0}}});
        group(3, {{2, {1, 3}}, {3, {2, 4}}, {8, {2, 2}}});
        group(4, {{2, {1}}, {3, {4}}, {8, {1, 2}}, {9, {2, 0}}, {10, {0, 1}}});
    });
}

class PbfForms : public StoreTest {
protected:
    std::string file(const std::string& blobs) const { return dir.write("map.pbf", blobs); }

    TempDir dir;
    std::string header = pbf_blob("OSMHeader", pbf_header());
    std::string data = pbf_blob("OSMData", pbf_block(Lists::packed));
    Documents expected = export_opl(block_as_opl);
};

TEST_F(PbfForms, ListsMayBeUnpackedOrInPieces) {
    for (const Lists form : {Lists::packed, Lists::unpacked, Lists::split}) {
        EXPECT_EQ(export_file(file(header + pbf_blob("OSMData", pbf_block(form)))), expected) << static_cast<int>(form);
    }
}

TEST_F(PbfForms, BlobsMayBePackedWithZstd) {
    EXPECT_EQ(export_file(file(pbf_blob("OSMHeader", pbf_header(), true) +
                               pbf_blob("OSMData", pbf_block(Lists::packed), true))),
              expected);
}

TEST_F(PbfForms, BlobsOfOtherTypesAreSkippedAndCounted) {
    const std::string other = pbf_blob("Index", "not a block");
    const Outcome outcome = run_osmdex({"export", file(other + header + other + data + other)});
    EXPECT_TRUE(failed(outcome, 0, {"skipped 3 PBF blobs", "Index"}));
    EXPECT_EQ(parse_bulk(outcome.out), expected);
    EXPECT_TRUE(
        failed(run_osmdex({"export", file(header + pbf_blob("OSMDatc", pbf_block(Lists::packed)))}), 1, {"damaged"}));
    EXPECT_TRUE(failed(run_osmdex({"export", file(header + data + header + data)}), 1, {"second PBF file"}));
}

TEST_F(PbfForms, AnImpossibleTimeInTheHeaderIsNotUsed) {
    // The last two would look like 2020 in 32 bits.
    for (const int64_t time : {int64_t{-5}, int64_t{4'000'000'000}, 1'577'836'800 - (int64_t{1} << 32),
                               1'577'836'800 + (int64_t{1} << 32)}) {
        make_store(file(pbf_blob("OSMHeader", pbf_header(time)) + data), {"--replace"});
        EXPECT_EQ(status()["timestamp"], Json()) << time;
    }
}

} // namespace
} // namespace osmdex::test
