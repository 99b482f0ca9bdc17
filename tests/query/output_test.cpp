// Long and partial answers, and tags that must stay text in every format.

#include "query/fixture.hpp"
#include "support/browser.hpp"

namespace osmdex::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class ServerAnswers : public QueryFixture {
protected:
    long open_scrolls() const {
        return call_cluster("GET", "/" + alias() + "/_stats/search")["_all"]["total"]["search"]["scroll_current"];
    }

    /// Runs a query whose replies from paths that hold `part` are changed on their way.
    Outcome query_with_fault(const Args& options, const std::string& part,
                             const std::function<void(Json&)>& fault) const {
        const MockServer proxy([&](const Request& request) {
            Reply reply = pass_on(request);
            if (request.method == "POST" && request.target.contains(part)) {
                Json body = Json::parse(reply.body);
                fault(body);
                reply.body = body.dump();
            }
            return reply;
        });
        return query(options + Args{"--url", proxy.url()});
    }
};

TEST_F(ServerAnswers, StreamPastTenThousandHits) {
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(12'345))));
    Args all;
    for (int id = 1; id <= 12'345; ++id) {
        all.push_back(fmt::format("node/{}", id));
    }
    EXPECT_EQ(hit_set({}), Names(all.begin(), all.end()));
    EXPECT_EQ(hits({"--near", "0,50"}), all);
    EXPECT_EQ(hit_set({"--limit", "10001"}).size(), 10'001);
    EXPECT_EQ(answer({"--count"}), "12345\n");
    EXPECT_EQ(answer({"--count", "--filter", R"(ref~"7$")"}), "1234\n");
    EXPECT_EQ(hits({"--filter", R"(ref~"^12345$")", "--limit", "1"}), Args{"node/12345"});
    EXPECT_EQ(split(answer({"--limit", "0"})).size(), 12'346);
    EXPECT_THAT(query({}).err, HasSubstr("100 hits, and there are more"));
    EXPECT_THAT(query({"--filter", "id:(1..100)"}).err, Not(HasSubstr("more")));

    // A reader that leaves early is no error, and must not cost the server one of its few scrolls.
    const Outcome piped =
        Process{Args{"sh", "-c", R"("$@" | head -n 1)", "sh", OSMDEX_BINARY} + query_args({"--limit", "0"})}.wait();
    EXPECT_EQ(piped.err, "");
    EXPECT_EQ(open_scrolls(), 0);
}

TEST_F(ServerAnswers, APartialAnswerIsAnError) {
    ASSERT_TRUE(succeeded(import_opl(numbered_nodes(2'100))));
    const auto time_out = [](Json& reply) { reply["timed_out"] = true; };
    const auto lose_shard = [](Json& reply) { reply["_shards"].update({{"successful", 2}, {"failed", 1}}); };
    const auto lose_hits = [](Json& reply) { reply["hits"].erase("hits"); };
    const Args all{"--limit", "0", "--format", "csv"};
    for (const Args& options : {Args{}, Args{"--count"}, Args{"--near", "0,50"}}) {
        EXPECT_TRUE(failed_in_one_line(query_with_fault(options, "_search", time_out), {"partial", "time"}));
        EXPECT_TRUE(failed_in_one_line(query_with_fault(options, "_search", lose_shard), {"partial", "2 of 3"}));
    }
    EXPECT_TRUE(failed_in_one_line(query_with_fault(all, "_search/scroll", time_out), {"partial"}));
    EXPECT_TRUE(failed_in_one_line(query_with_fault(all, "_search/scroll", lose_shard), {"partial"}));
    EXPECT_TRUE(failed_in_one_line(query_with_fault(all, "_search/scroll", lose_hits), {"2000 of 2100"}));
    EXPECT_EQ(open_scrolls(), 0);
    const auto garble = [](Json& reply) { reply["hits"]["hits"][0]["_source"]["shape"] = 5; };
    EXPECT_TRUE(failed_in_one_line(query_with_fault({}, "_search", garble), {"unexpected form"}));
    EXPECT_TRUE(failed_in_one_line(
        run_osmdex({"query", "--url", cluster_url(), "--index", alias() + "x", "--filter", "a=b"}), {"no index"}));
}

TEST_F(ServerAnswers, NoTagBecomesAFormulaOrATerminalCommand) {
    const Args names{"=1+1", "+1", "-1", "@SUM(1)", " =1", "\t=1", "a;=1+1;", "a\n=1", "a;\"=1", "a,\"b\"", "\x1b[2J"};
    std::string opl;
    for (std::size_t i = 0; i < names.size(); ++i) {
        opl += fmt::format("n{} Tname={} x{} y-2\n", i + 1, opl_escaped(names[i]), i);
    }
    ASSERT_TRUE(succeeded(import_opl(opl)));
    const std::string csv = answer({"--format", "csv", "--near", "0,-2"});
    // Python's reader stands for a spreadsheet, which in many countries parts cells at semicolons.
    const auto rows_by = [&](const std::string& delimiter) {
        return Json::parse(run_tool({"python3", "-c",
                                     "import csv, json, sys; print(json.dumps(list(csv.reader("
                                     "open(sys.argv[1], newline=''), delimiter=sys.argv[2]))))",
                                     dir().write("hits.csv", csv), delimiter}));
    };
    for (const char* delimiter : {",", ";", "\t"}) {
        for (const Args& row : rows_by(delimiter).get<std::vector<Args>>()) {
            for (const std::string& cell : row) {
                EXPECT_TRUE(cell == "-2" || !testing::Value(cell, testing::ContainsRegex("^[ \t]*[-=+@]"))) << cell;
            }
        }
    }
    const Json rows = rows_by(",");
    ASSERT_EQ(rows.size(), names.size() + 1);
    EXPECT_EQ(rows[0], (Args{"type", "id", "name", "lon", "lat", "distance_m", "length_m", "area_m2", "tags"}));
    EXPECT_EQ(rows[1], (Args{"node", "1", "'=1+1", "0", "-2", "0", "0", "0", R"({"name":"=1+1"})"}));
    EXPECT_EQ(rows[10][2], names[9]);
    for (std::size_t i = 0; i < names.size(); ++i) {
        EXPECT_EQ(Json::parse(rows[i + 1].back().get<std::string>())["name"], names[i]);
    }
    const std::string table = answer({});
    EXPECT_EQ(table.find_first_of("\x1b\t"), std::string::npos);
    EXPECT_EQ(split(table).size(), names.size() + 1);
}

TEST_F(ServerAnswers, TheMapShowsMarkupAsText) {
    const std::string markup = "</script><!--<script><img src=x onerror=console.log(1)>";
    ASSERT_TRUE(succeeded(import_opl(fmt::format("n1 Tname={0},{0}=v,%40%id=x x1 y1\nn2 x2 y2\nw1 Ta={0} Nn1,n2\n"
                                                 "w2 Tname=Nowhere Nn8,n9\nr1 Ttype=route Mn1@,w1@\n",
                                                 opl_escaped(markup)))));
    const std::string html = answer({"--format", "html", "--filter", fmt::format(R"(b!="</title>{}")", markup)});
    // A click on the first hit opens its tags.
    const RenderedPage page = render_page(html + R"(<script>document.querySelector(".item").click()</script>)");
    EXPECT_EQ(page.console, Args{});
    EXPECT_THAT(page.dom, Not(HasSubstr("<img")));
    const std::string shown = "&lt;/script&gt;&lt;!--&lt;script&gt;&lt;img src=x onerror=console.log(1)&gt;";
    for (const std::string& part : Args{"b!=\"&lt;/title&gt;" + shown, "|5 hits|", "|Nowhere|", "|name|" + shown + "|",
                                        "|" + shown + "|v|", "|@id|x|"}) {
        EXPECT_THAT(page.text(), HasSubstr(part));
    }
}

} // namespace
} // namespace osmdex::test
