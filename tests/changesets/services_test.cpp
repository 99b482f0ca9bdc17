// Metadata and OSMCha against mocks, S3 against MinIO, and the queue against Redis.

#include "fixture.hpp"

#include <gmock/gmock.h>

#include <csignal>

namespace osmdex::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ChangesetMetadata : public ChangesetTest {
protected:
    MockOsmApi& api() { return m_api; }
    Json metadata(int id) const { return written(id).at("metadata"); }

private:
    MockOsmApi m_api;
};

TEST_F(ChangesetMetadata, WithoutASourceIsWhatTheEditsTell) {
    add_diff(fmt::format("n5 v1 c10 t{} x5 y-6\nn6 v1 c10 t{} x7.5 y8", day(0.5), day(0.25)));
    ASSERT_TRUE(succeeded(publish()));
    EXPECT_EQ(metadata(10), Json::parse(R"({"id":"10","created_at":"2020-01-01T06:00:00Z","user":"ann","uid":"7",
        "min_lat":"-6","min_lon":"5","max_lat":"8","max_lon":"7.5","tag":[],
        "bbox":{"left":"5","bottom":"-6","right":"7.5","top":"8"}})"));
}

TEST_F(ChangesetMetadata, IsAskedForAHundredAtATime) {
    std::string opl;
    for (int id = 100; id < 330; ++id) {
        opl += fmt::format("n{0} v1 c{0} x1 y1\n", id);
        api().set_closed(id, 1);
    }
    add_diff(opl);
    ASSERT_TRUE(succeeded(publish(api().options())));
    ASSERT_EQ(api().calls().size(), 3U);
    EXPECT_THAT(api().calls()[0].body, testing::ContainsRegex("^osmdex/[0-9]"));
    for (int id = 100; id < 330; ++id) {
        EXPECT_EQ(metadata(id).value("open", ""), "false") << id;
    }
}

TEST_F(ChangesetMetadata, IsWrittenOnceMoreAfterClosing) {
    api().set_open(10);
    add_diff("n5 v1 c10 x5 y5");
    ASSERT_TRUE(succeeded(publish(api().options())));
    EXPECT_EQ(metadata(10)["open"], "true");
    api().set_closed(10, 1);
    ASSERT_TRUE(succeeded(publish(api().options())));
    EXPECT_EQ(metadata(10)["closed_at"], day(1.5));
    EXPECT_THAT(read_file(out() + "/10.adiff"), HasSubstr(R"(open="false")"));
    ASSERT_TRUE(succeeded(publish(api().options())));
    EXPECT_EQ(api().calls().size(), 2U);
}

TEST_F(ChangesetMetadata, ClosingBeforeTheLastDiffArrivesIsMended) {
    api().set_closed(10, 2);
    for (const int node : {5, 6}) {
        add_diff(fmt::format("n{} v1 c10 x5 y5", node));
        ASSERT_TRUE(succeeded(publish(api().options())));
        EXPECT_EQ(metadata(10).contains("incomplete"), node == 5);
    }
}

TEST_F(ChangesetMetadata, ShortRefusalsAreRiddenOut) {
    api().set_closed(10, 1);
    api().refuse_next(429, "1");
    api().refuse_next(509);
    add_diff("n5 v1 c10 x5 y5");
    ASSERT_TRUE(succeeded(publish(api().options())));
    EXPECT_EQ(metadata(10)["open"], "false");
}

TEST_F(ChangesetMetadata, ALongRetryAfterDelaysItAndLosesNothing) {
    api().set_closed(10, 1);
    api().refuse_next(509, "3600");
    add_diff("n5 v1 c10 x5 y5");
    EXPECT_TRUE(failed(publish(api().options()), 1, {"OSM API", "509"}));
    EXPECT_EQ(api().calls().size(), 1U);
    EXPECT_THAT(outline(10), ElementsAre("create node/5 v1"));
    EXPECT_FALSE(metadata(10).contains("open"));
    ASSERT_TRUE(succeeded(publish(api().options())));
    EXPECT_EQ(metadata(10)["open"], "false");
}

TEST_F(ChangesetMetadata, ARealApiReplyPassesThrough) {
    SKIP_WITHOUT_SHARED_DATA();
    const MockServer real{
        [](const Request&) { return Reply{200, read_file(shared_data("changesets/api/151837465.xml"))}; }};
    add_diff("n5 v1 c151837465 x5 y5");
    ASSERT_TRUE(succeeded(publish({"--osm-api", real.url() + "/api/0.6"})));
    const Json found = metadata(151837465);
    EXPECT_EQ(found["user"], "jake-low");
    EXPECT_EQ(found["changes_count"], "124");
    EXPECT_EQ(found["bbox"]["left"], "-121.056364");
    EXPECT_EQ(found["tag"][1], Json({{"k", "created_by"}, {"v", "JOSM/1.5 (19017 en)"}}));
}

TEST_F(ChangesetMetadata, ComesFromTheChangesetFeed) {
    const TempDir folder;
    std::filesystem::create_directories(folder.path("000/000"));
    const auto list = [&](int number, const char* time, const std::string& elements) {
        const std::string stem = fmt::format("000/000/{:03}", number);
        run_tool({"gzip", folder.write(stem + ".osm", "<osm>" + elements + "</osm>")});
        // A state's sequence is one less than its file's.
        const std::string state =
            fmt::format("---\nlast_run: 2020-01-01 {}.949763878 Z\nsequence: {}\n", time, number - 1);
        folder.write(stem + ".state.txt", state);
        folder.write("state.yaml", state);
    };
    const std::string start = R"(<changeset id="10" created_at="2020-01-01T12:00:00Z" )";
    list(1, "06:00:00", "");
    list(2, "12:01:00", start + R"(open="true" num_changes="0"/>)");
    add_diff("n5 v1 c10 t2020-01-01T12:00:30Z x5 y5");
    ASSERT_TRUE(succeeded(publish({"--changeset-feed", folder.path()})));
    EXPECT_EQ(metadata(10)["open"], "true");
    list(3, "13:01:00",
         start + R"(closed_at="2020-01-01T13:00:30Z" open="false" num_changes="2"><tag k="comment" v="Tea"/>)"
                 R"(<discussion><comment uid="1"><text>Why?</text></comment></discussion></changeset>)");
    ASSERT_TRUE(succeeded(publish({"--changeset-feed", folder.path()})));
    EXPECT_EQ(metadata(10)["tag"], Json::parse(R"([{"k":"comment","v":"Tea"}])"));
    EXPECT_EQ(metadata(10)["incomplete"], true);
}

TEST_F(ChangesetMetadata, ComesFromARealFileOfTheChangesetFeed) {
    SKIP_WITHOUT_SHARED_DATA();
    const std::string real = shared_data("changesets/replication/osmcha-245.osm.gz");
    const TempDir folder;
    std::filesystem::create_directories(folder.path("000/000"));
    folder.write("000/000/002.osm.gz", read_file(real));
    for (const char* state : {"state.yaml", "000/000/002.state.txt"}) {
        folder.write(state, "---\nlast_run: 2020-01-01 12:00:00.0 Z\nsequence: 1\n");
    }
    // By osmium, such as "c1 k2 s2015-01-01T00:00:00Z e d0 i3 uann ...".
    std::vector<Args> listed;
    std::string opl;
    for (const std::string& line : split(run_tool({"osmium", "cat", real, "-f", "opl"}))) {
        opl += fmt::format("n{0} v1 c{0} x1 y1\n", listed.emplace_back(split(line, ' ')).at(0).substr(1));
    }
    add_diff(opl);
    ASSERT_TRUE(succeeded(publish({"--changeset-feed", folder.path()})));
    for (const Args& fields : listed) {
        const Json found = metadata(std::stoi(fields[0].substr(1)));
        EXPECT_EQ("k" + found.value("num_changes", ""), fields.at(1));
        EXPECT_EQ("s" + found.value("created_at", ""), fields.at(2));
        EXPECT_EQ("e" + found.value("closed_at", ""), fields.at(3));
    }
}

using ChangesetOsmcha = ChangesetTest;

TEST_F(ChangesetOsmcha, GetsTheWholeSummaryOnceItHasImportedTheChangeset) {
    MockOsmcha osmcha;
    osmcha.answer_with(404);
    add_diff("w1 v2 c10 Thighway=path,surface=sand Nn1,n2");
    ASSERT_TRUE(succeeded(publish(osmcha.options())));
    EXPECT_TRUE(failed(changeset(osmcha.options() + Args{"10"}), 1, {"not imported changeset 10"}));
    osmcha.answer_with(200);
    ASSERT_TRUE(succeeded(publish(osmcha.options())));
    EXPECT_EQ(osmcha.stored(), Json::parse(R"({"10":{"surface":["sand","dirt"],"highway":["path"]}})"));

    add_diff("n5 v1 c10 Tshop=tea,name=T x5 y5\nn6 v1 c11 x6 y6");
    ASSERT_TRUE(succeeded(publish(osmcha.options())));
    EXPECT_EQ(osmcha.stored(),
              Json::parse(R"({"10":{"surface":["sand","dirt"],"highway":["path"],"shop":["tea"]},"11":{}})"));
    const std::size_t posts = osmcha.posts();
    ASSERT_TRUE(succeeded(publish(osmcha.options())));
    EXPECT_EQ(osmcha.posts(), posts);
}

TEST_F(ChangesetOsmcha, StatusCountsWhatEachOutputWaitsFor) {
    MockOsmApi api;
    MockOsmcha osmcha;
    api.set_open(10);
    api.set_closed(11, 1);
    osmcha.answer_with(404);
    add_diff("n5 v1 c10 x5 y5\nn6 v1 c11 x6 y6");
    ASSERT_TRUE(succeeded(publish(api.options() + osmcha.options())));
    add_diff("n7 v1 c12 x7 y7");
    ASSERT_TRUE(succeeded(update()));
    EXPECT_EQ(status().at("cursors"), Json::parse(R"({"changesets":{"commit":1,"behind":1,"waiting":1},
                                                      "osmcha":{"commit":1,"behind":1,"waiting":2}})"));
    EXPECT_THAT(run_osmdex({"status", "--store", store()}).out, testing::ContainsRegex("osmcha waiting +2 "));
}

TEST_F(ChangesetOsmcha, ARefusedTokenLosesNothing) {
    MockOsmcha osmcha;
    add_diff("n5 v1 c10 Tshop=tea x5 y5");
    EXPECT_TRUE(failed(publish({"--osmcha", osmcha.url()}), 2, {"token"}));
    osmcha.answer_with(403);
    EXPECT_TRUE(failed(publish(osmcha.options()), 1, {"403", "staff"}));
    osmcha.answer_with(200);
    ASSERT_TRUE(succeeded(publish(osmcha.options())));
    EXPECT_EQ(osmcha.stored(), Json::parse(R"({"10":{"shop":["tea"]}})"));
}

using ChangesetSecrets = ChangesetTest;

TEST_F(ChangesetSecrets, AreInNoMessageAndNotInTheStore) {
    const MockServer refusing{[](const Request&) { return Reply{403}; }};
    const std::string address = refusing.url().substr(std::string_view{"http://"}.size());
    Environment settings = TestBucket::settings(refusing.url());
    settings["AWS_SECRET_ACCESS_KEY"] = settings["AWS_SESSION_TOKEN"] = settings["OSMDEX_OSMCHA_TOKEN"] = "hunter2";
    add_diff("n5 v1 c10 x5 y5");
    const Args no_api{"--osm-api", "none"};
    for (const auto& [options, status, phrase] : std::vector<std::tuple<Args, int, std::string>>{
             {no_api + Args{"--changesets", "s3://key:hunter2@bucket"}, 2, "AWS_"},
             {no_api + Args{"--changesets", "s3://key:hunter2/x@bucket"}, 2, "AWS_"},
             {no_api + Args{"--queue", "redis://ann:hunter2/x@" + address}, 2, "percent-encoded"},
             {no_api + Args{"--changesets", "s3://bucket", "--osmcha", "http://ann:hunter2@" + address}, 1, "403"},
             {{"--changesets", out(), "--osm-api", "http://ann:hunter2@" + address}, 1, "403"}}) {
        const Outcome outcome = run_osmdex(update_args(options + Args{"--log-level", "debug"}), settings);
        EXPECT_TRUE(failed(outcome, status, {phrase}));
        EXPECT_THAT(outcome.out + outcome.err, testing::Not(HasSubstr("hunter2")));
    }
    EXPECT_EQ(Process({"grep", "--recursive", "--quiet", "hunter2", store(), out()}).wait().status, 1);
}

class ChangesetServerS3 : public ChangesetTest {
protected:
    void SetUp() override {
        SKIP_WITHOUT_SETTING("OSMDEX_TEST_S3_URL");
        ChangesetTest::SetUp();
        add_diff("n1 v2 c10 x1.5 y1\nn3 v2 c11 x1.5 y2");
    }
};

TEST_F(ChangesetServerS3, HoldsTheFilesAsClientsExpectThem) {
    const TestBucket bucket;
    ASSERT_TRUE(succeeded(run_osmdex(update_args({"--changesets", bucket.location() + "/a/b/", "--osm-api", "none"}),
                                     TestBucket::settings())));
    ASSERT_TRUE(succeeded(changeset({"10-11", "--changesets", out()})));
    EXPECT_TRUE(bucket.mirrors(out(), "a/b/"));
    const std::string json = TestBucket::signed_curl({"--head", bucket.url("a/b/10.json")});
    EXPECT_THAT(json, testing::AllOf(HasSubstr("Content-Type: text/plain"), testing::Not(HasSubstr("gzip"))));
    EXPECT_THAT(TestBucket::signed_curl({"--head", bucket.url("a/b/10.adiff")}),
                testing::AllOf(HasSubstr("Content-Type: application/xml"), HasSubstr("Content-Encoding: gzip")));
}

TEST_F(ChangesetServerS3, TakesSessionTokensProfilesAndCredentialProcesses) {
    const TestBucket bucket;
    ASSERT_TRUE(succeeded(publish()));
    Json keys{{"Version", 1}, {"AccessKeyId", "minioadmin"}, {"SecretAccessKey", "minioadmin"}, {"SessionToken", ""}};
    // SeaweedFS, which stands in for MinIO in Docker, hands out no session tokens, and makes a bucket that is absent.
    const bool is_minio = TestBucket::signed_curl({"--head", bucket.url("")}).contains("MinIO");
    if (is_minio) {
        const std::string role = TestBucket::signed_curl(
            {"--data", "Action=AssumeRole&Version=2011-06-15", TestBucket::endpoint() + "/"}, "sts");
        for (const std::string name : {"AccessKeyId", "SecretAccessKey", "SessionToken"}) {
            keys[name] = split(role.substr(role.find("<" + name + ">") + name.size() + 2), '<').at(0);
        }
    }
    const std::string id = keys["AccessKeyId"], secret = keys["SecretAccessKey"], token = keys["SessionToken"];
    const Environment files{
        {"AWS_ENDPOINT_URL", TestBucket::endpoint()},
        {"AWS_CONFIG_FILE", scratch().write("config", "[profile process]\ncredential_process = cat " +
                                                          scratch().write("keys", keys.dump()) + "\n")},
        {"AWS_SHARED_CREDENTIALS_FILE",
         scratch().write("credentials", fmt::format("[file]\naws_access_key_id = {}\naws_secret_access_key = {}\n"
                                                    "aws_session_token = {}\n",
                                                    id, secret, token))}};
    const auto upload = [&](const std::string& prefix, Environment settings) {
        settings.insert(files.begin(), files.end());
        return changeset({"10-11", "--changesets", bucket.location() + "/" + prefix}, settings);
    };
    EXPECT_TRUE(succeeded(upload(
        "variables", {{"AWS_ACCESS_KEY_ID", id}, {"AWS_SECRET_ACCESS_KEY", secret}, {"AWS_SESSION_TOKEN", token}})));
    EXPECT_TRUE(succeeded(upload("file", {{"AWS_PROFILE", "file"}})));
    EXPECT_TRUE(succeeded(upload("process", {{"AWS_PROFILE", "process"}})));
    for (const char* prefix : {"variables/", "file/", "process/"}) {
        EXPECT_TRUE(bucket.mirrors(out(), prefix)) << prefix;
    }
    EXPECT_TRUE(failed(upload("none", {}), 1, {"no AWS credentials"}));
    EXPECT_TRUE(failed(upload("wrong", {{"AWS_ACCESS_KEY_ID", "minioadmin"}, {"AWS_SECRET_ACCESS_KEY", "wrong"}}), 1,
                       {"SignatureDoesNotMatch"}));
    if (is_minio) {
        EXPECT_TRUE(failed(changeset({"10", "--changesets", bucket.location() + "-absent"}, TestBucket::settings()), 1,
                           {"NoSuchBucket"}));
    }
}

TEST_F(ChangesetServerS3, TheServicesVariablesWorkAndHaveNoDefaults) {
    const TestBucket bucket;
    MockOsmcha osmcha;
    for (const char* file : {"state.txt", "000/000/000.state.txt", "000/000/001.state.txt", "000/000/001.osc.gz"}) {
        TestBucket::signed_curl(
            {"--upload-file", feed().folder() + "/" + file, bucket.url("planet/replication/minute/") + file});
    }
    Environment settings = TestBucket::settings();
    settings.insert({{"ReplicationBucket", bucket.name()},
                     {"OutputBucket", bucket.name()},
                     {"OutputPrefix", "real"},
                     {"OsmchaUrl", osmcha.url()},
                     {"OsmchaAdminToken", "staff"},
                     {"NumberOfWorkers", "2"}});
    ASSERT_TRUE(succeeded(run_osmdex({"update", "--store", store(), "--osm-api", "none"}, settings)));
    ASSERT_TRUE(succeeded(changeset({"10-11", "--changesets", out()})));
    EXPECT_TRUE(bucket.mirrors(out(), "real/"));
    EXPECT_EQ(osmcha.stored().size(), 2U);
    EXPECT_THAT(changeset({"10"}, {{"OsmchaAdminToken", "staff"}}).err, HasSubstr("no tag changes are posted"));
}

/// The keys are fixed and tests run side by side, so each takes a database of its own.
class ChangesetServerQueue : public ChangesetTest {
protected:
    void SetUp() override {
        SKIP_WITHOUT_SETTING("OSMDEX_TEST_REDIS_URL");
        SKIP_WITHOUT_SETTING("OSMDEX_TEST_S3_URL");
        ChangesetTest::SetUp();
    }

    void use_database(int number) {
        m_url = fmt::format("{}/{}", environment_variable("OSMDEX_TEST_REDIS_URL"), number);
        redis({"DEL", pending_key, "adiff-service:state", "osmdex:claims", "osmdex:waiting:changesets",
               "osmdex:waiting:osmcha"});
    }

    Args redis(const Args& command) const { return split(run_tool(Args{"redis-cli", "-u", m_url} + command)); }
    Args queue() const { return {"--queue", m_url}; }
    Args worker(const Args& options) const {
        return Args{OSMDEX_BINARY, "changeset", "--store", store()} + queue() + options;
    }

    static constexpr const char* pending_key = "adiff-service:pending_replications_sorted";

private:
    std::string m_url;
};

TEST_F(ChangesetServerQueue, UsesTheServicesKeys) {
    use_database(11);
    MockOsmcha osmcha;
    MockOsmApi api;
    api.set_open(10);
    add_diff("n5 v1 c10 Tshop=tea x5 y5");
    add_diff("n6 v1 c11 x6 y6");
    ASSERT_TRUE(succeeded(run_osmdex(update_args(), {{"RedisServer", queue()[1]}})));
    EXPECT_THAT(redis({"ZRANGE", pending_key, "0", "-1", "WITHSCORES"}), ElementsAre("1", "1", "2", "2"));

    const Args options = queue() + api.options() + osmcha.options() + Args{"--changesets", out(), "--drain"};
    osmcha.answer_with(404);
    ASSERT_TRUE(succeeded(changeset(options)));
    EXPECT_THAT(redis({"ZCARD", pending_key}), ElementsAre("0"));
    EXPECT_THAT(redis({"GET", "adiff-service:state"}), ElementsAre("2"));
    EXPECT_THAT(outline(11), ElementsAre("create node/6 v1"));
    EXPECT_EQ(Json::parse(run_osmdex(Args{"status", "--json"} + queue()).out),
              Json::parse(R"({"queue":{"queued":0,"claimed":0,"waiting":{"changesets":2,"osmcha":2}}})"));

    osmcha.answer_with(200);
    api.set_closed(10, 1);
    ASSERT_TRUE(succeeded(changeset(options)));
    EXPECT_EQ(written(10)["metadata"]["open"], "false");
    EXPECT_EQ(osmcha.stored(), Json::parse(R"({"10":{"shop":["tea"]},"11":{}})"));
}

TEST_F(ChangesetServerQueue, WhatOsmchaNeverImportsAgesOut) {
    use_database(10);
    MockOsmcha osmcha;
    osmcha.answer_with(404);
    add_diff("n5 v1 c10 x5 y5\nn6 v1 c11 x6 y6");
    ASSERT_TRUE(succeeded(update(queue())));
    const Args options = queue() + osmcha.options() + Args{"--drain"};
    ASSERT_TRUE(succeeded(changeset(options)));
    for (const auto& [id, hours] : {std::pair{"10", 49}, {"11", 47}}) {
        Json wait = Json::parse(redis({"HGET", "osmdex:waiting:osmcha", id}).at(0));
        wait["since"] = wait.value("since", 0L) - hours * 3600L;
        redis({"HSET", "osmdex:waiting:osmcha", id, wait.dump()});
    }
    EXPECT_THAT(changeset(options).err, HasSubstr("has not imported changeset 10 in two days"));
    EXPECT_THAT(redis({"HKEYS", "osmdex:waiting:osmcha"}), ElementsAre("11"));
}

TEST_F(ChangesetServerQueue, AKilledWorkerLosesNoSequence) {
    use_database(12);
    add_diff("n5 v1 c10 x5 y5");
    ASSERT_TRUE(succeeded(update(queue())));
    const MockServer busy{[](const Request&) { return Reply{503}; }};
    Process doomed{worker({"--changesets", out(), "--osm-api", busy.url(), "--retry-for", "5m"})};
    ASSERT_TRUE(eventually([&] { return !busy.requests().empty(); }));
    const Args drain = queue() + Args{"--changesets", out(), "--drain"};
    ASSERT_TRUE(succeeded(changeset(drain)));
    EXPECT_FALSE(std::filesystem::exists(out() + "/10.json")) << "a live worker's sequence was taken";
    doomed.signal(SIGKILL);
    doomed.wait();
    ASSERT_TRUE(succeeded(changeset(drain)));
    EXPECT_THAT(outline(10), ElementsAre("create node/5 v1"));
}

TEST_F(ChangesetServerQueue, ASlowWorkerOverwritesNothingNewer) {
    use_database(13);
    const TestBucket bucket;
    const Args drain{"--changesets", bucket.location(), "--drain"};
    add_diff("n5 v1 c10 x5 y5");
    ASSERT_TRUE(succeeded(update(queue())));
    std::atomic<bool> released = false;
    const MockServer gate{[&](const Request&) { return released ? Reply{200, "<osm/>"} : Reply{503}; }};
    Process slow{worker(drain + Args{"--osm-api", gate.url(), "--retry-for", "5m"}), TestBucket::settings()};
    ASSERT_TRUE(eventually([&] { return !gate.requests().empty(); }));
    add_diff("n6 v1 c10 x6 y6");
    ASSERT_TRUE(succeeded(update(queue())));
    ASSERT_TRUE(succeeded(changeset(queue() + drain, TestBucket::settings())));
    released = true;
    EXPECT_THAT(slow.wait().err, HasSubstr("kept 2 files"));
    EXPECT_THAT(outline_of(Json::parse(TestBucket::signed_curl({bucket.url("10.json")}))),
                ElementsAre("create node/5 v1", "create node/6 v1"));
}

TEST_F(ChangesetServerQueue, WorkersAndBackfillRunBesideAFollowerThroughARedisOutage) {
    use_database(14);
    Relay relay{environment_variable("OSMDEX_TEST_REDIS_URL")};
    Process follower = follow({"--queue", relay.url() + "/14"});
    const Args options{"--changesets", out(), "--osm-api", "none"};
    Process first{worker(options)};
    Process second{worker(options)};
    add_diff("n5 v1 c10 x5 y5");
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(out() + "/10.adiff"); }));
    relay.cut_after(0);
    add_diff("n5 v2 c10 x6 y6");
    add_diff("n6 v1 c11 x6 y6");
    ASSERT_TRUE(eventually([&] { return status().at("sequence") == 3 && relay.drops() > 0; }));
    EXPECT_TRUE(succeeded(changeset({"10-11", "--changesets", scratch().path("backfill")})));
    relay.mend();
    EXPECT_TRUE(eventually([&] { return static_cast<bool>(same_files(out(), scratch().path("backfill"))); }));
    for (Process* process : {&follower, &first, &second}) {
        process->signal(SIGTERM);
        EXPECT_TRUE(succeeded(process->wait()));
    }
}

} // namespace
} // namespace osmdex::test
