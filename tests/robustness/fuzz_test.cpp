// Seeded mutation tests: a parser takes damaged input or refuses it, and never crashes or hangs. They find most under
// the sanitizers. OSMDEX_TEST_FUZZ_SECONDS makes each run that long, and OSMDEX_TEST_SEED tries other input.

#include "base/error.hpp"
#include "filter/filter.hpp"
#include "history/times.hpp"
#include "input/osm_reader.hpp"
#include "input/pbf_block.hpp"
#include "osm/block.hpp"
#include "replication/feed.hpp"
#include "support/feed.hpp"

#include <random>

namespace osmdex::test {
namespace {

std::string mutated(const Args& samples, std::mt19937& random) {
    static const Args extremes{"0",
                               "-1",
                               "4294967296",
                               "9223372036854775807",
                               "99999999999999999999",
                               "1e999",
                               "nan",
                               "\xff",
                               {"\0", 1},
                               "\xff\xff\xff\xff\x0f",
                               "\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"};
    const auto below = [&](std::size_t limit) { return random() % limit; };
    std::string text = samples[below(samples.size())];
    for (std::size_t edits = 1 + below(2) * below(6); edits > 0 && !text.empty(); --edits) {
        const std::size_t at = below(text.size());
        const std::string& other = samples[below(samples.size())];
        const std::string& extreme = extremes[below(extremes.size())];
        switch (below(7)) {
        case 0:
            text[at] = static_cast<char>(random());
            break;
        case 1:
            text[at] = static_cast<char>(text[at] ^ (1U << below(8)));
            break;
        case 2:
            text.erase(at, 1 + below(8));
            break;
        case 3:
            text.insert(at, other, below(other.size()), 1 + below(16));
            break;
        case 4:
            text.insert(at, extreme);
            break;
        case 5: // keeps the lengths of a binary format true
            text.replace(at, extreme.size(), extreme);
            break;
        default:
            text.resize(at);
        }
    }
    return text;
}

/// `parse` says whether it took the input, or throws `Refused`. Both must happen, or the mutations miss the parser.
template <typename Refused = Error>
void fuzz(const Args& samples, const std::function<bool(std::string_view)>& parse) {
    const auto setting = [](const char* name) { return std::stoul("0" + environment_variable(name)); };
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds{setting("OSMDEX_TEST_FUZZ_SECONDS")};
    std::mt19937 random(setting("OSMDEX_TEST_SEED"));
    for (const std::string& sample : samples) {
        ASSERT_TRUE(parse(sample)) << sample;
    }
    long runs = 0;
    long taken = 0;
    for (; runs < 10'000 || std::chrono::steady_clock::now() < end; ++runs) {
        const std::string text = mutated(samples, random);
        // With no room behind it, so that a sanitizer sees a read past the end.
        const std::vector<char> exact(text.begin(), text.end());
        try {
            taken += parse({exact.data(), exact.size()}) ? 1 : 0;
        } catch (const std::exception& error) {
            ASSERT_NE(dynamic_cast<const Refused*>(&error), nullptr)
                << error.what() << " for " << testing::PrintToString(text);
        }
    }
    std::cout << runs << " inputs, " << taken << " taken\n";
    EXPECT_GT(taken, runs / 100);
    EXPECT_LT(taken, runs);
}

constexpr auto fuzz_map = "n-5 v1 c7 t2020-01-01T00:00:00Z i3 uann Tname=Caf%e9%,a=b x-179.5 y1\n"
                          "n2 v1 c8 t2020-01-02T00:00:00Z i4 ubo x2 y-89\nn2 v2 dD c9 t2020-01-03T00:00:00Z\n"
                          "w3600000000000000 v3 c8 Thighway=path,a=b Nn-5x1y1,n2x2y2\n"
                          "r1 v1 c9 Ttype=route Mn2@stop,w3600000000000000@,r1@a\n";

ObjectBuffer fuzz_objects() {
    const TempDir dir;
    const InputFile input = InputFile::open(dir.write("map.opl", fuzz_map));
    ObjectBuffer buffer;
    OsmReader::open(input)->next()(buffer);
    std::erase_if(buffer.objects, [](const Object& object) { return object.state == State::implied; });
    return buffer;
}

/// Reads every byte that the objects point to.
bool can_be_copied(const ObjectBuffer& buffer) {
    ObjectBuffer copy;
    for (const Object& object : buffer.objects) {
        copy.add(object);
    }
    return true;
}

/// The data blocks of a PBF file that osmium wrote without compression.
Args pbf_blocks(const std::string& format) {
    const TempDir dir;
    const std::string file =
        read_file(write_osm(dir.path("map.pbf"), fuzz_map, {"-f", "osh.pbf,pbf_compression=none" + format}));
    Args blocks;
    for (std::size_t at = 0; (at = file.find("OSMData", at)) != std::string::npos;) {
        const auto number_after_tag = [&] {
            std::size_t value = 0;
            for (unsigned shift = 0; shift == 0 || (file.at(at) & 0x80U) != 0; shift += 7) {
                value |= std::size_t{file.at(++at) & 0x7fU} << shift;
            }
            ++at;
            return value;
        };
        at += 7;
        number_after_tag(); // the blob's size
        const std::size_t size = number_after_tag();
        blocks.push_back(file.substr(at, size));
    }
    return blocks;
}

TEST(Fuzz, Filters) {
    const ObjectBuffer map = fuzz_objects();
    fuzz<UsageError>({R"(highway in (path, "a \"b\"\n") and not (type:way or name!=*))",
                      "id:(1..5) or id:(node/1, way/2) or id:7 or geometry:polygon",
                      "area:(1.5..1e6) and length:(..10)", R"(name~"^C.*[é\d]+$" or changeset:(1,2) or contributor:3)",
                      "geometry.vertices:(3..) and a=b"},
                     [&](std::string_view text) {
                         const Filter filter{std::string{text}};
                         for (const Object& object : map.objects) {
                             filter.may_match(object);
                         }
                         return true;
                     });
}

TEST(Fuzz, StateFiles) {
    fuzz({"#Sat Jan 04 10:37:02 UTC 2020\nsequenceNumber=3119\ntimestamp=2020-01-04T10\\:37\\:00Z\n",
          "---\nlast_run: 2020-01-04 10:37:01.123456000 +00:00\nsequence: 4242\n"},
         [](std::string_view text) {
             const auto state = text.starts_with('#') ? parse_state(text) : parse_changeset_state(text);
             EXPECT_TRUE(!state || (state->sequence >= 0 && state->time >= 0)) << text;
             return state.has_value();
         });
}

TEST(Fuzz, Times) {
    fuzz<UsageError>({"2015,2020-06,2021-02-28T03:04:05.678+01:00", "2010-01-31/2011/P1M", "//P1Y2M3W4D",
                      "2020-01-01T00:00Z/2020-01-02/PT6H30M5S"},
                     [](std::string_view text) {
                         const auto times = parse_times(text, {1'500'000'000, 1'600'000'000});
                         EXPECT_TRUE(std::ranges::is_sorted(times) && times.size() <= most_times) << text;
                         return times.empty() || !format_time(times.back()).empty();
                     });
}

TEST(Fuzz, StoreBlocks) {
    Args samples;
    for (const Block& block : encode_blocks(fuzz_objects().objects)) {
        samples.push_back(static_cast<char>(block.type) + block.bytes);
    }
    fuzz(samples, [](std::string_view bytes) {
        ObjectBuffer buffer;
        if (!bytes.empty()) {
            decode_block(all_types.at(static_cast<unsigned char>(bytes[0]) % 3), bytes.substr(1), buffer);
        }
        return can_be_copied(buffer);
    });
}

TEST(Fuzz, PbfBlocks) {
    const Args samples = pbf_blocks("") + pbf_blocks(",pbf_dense_nodes=false,locations_on_ways=true");
    ASSERT_EQ(samples.size(), 6);
    fuzz<std::exception>(samples, [](std::string_view bytes) {
        ObjectBuffer buffer;
        decode_pbf_block(bytes, buffer);
        return can_be_copied(buffer);
    });
}

} // namespace
} // namespace osmdex::test
