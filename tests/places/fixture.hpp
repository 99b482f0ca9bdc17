#pragma once

#include "query/fixture.hpp"

#include <fmt/format.h>

namespace osmdex::test {

/// The country Norland (r1) has the towns Aldorf (r2, with its node n20) in the west and Bedorf (r3) in the east. The
/// Hauptstrasse runs through both, in Aldorf as two ways.
inline constexpr const char* two_towns = R"(n1 v1 x10 y50
n2 v1 x10.1 y50
n3 v1 x10.2 y50
n4 v1 x10.2 y50.1
n5 v1 x10.1 y50.1
n6 v1 x10 y50.1
n10 v1 x10.01 y50.05
n11 v1 x10.02 y50.05
n12 v1 x10.09 y50.05
n13 v1 x10.19 y50.05
n20 v1 x10.05 y50.06 Tplace=town,name=Aldorf,name:fr=Alville,population=9000
n21 v1 x10.15 y50.06 Thighway=bus_stop,name=Aldorf
n22 v1 x10.03 y50.051 Tamenity=cafe,name=Rössli,addr:street=Hauptstrasse,addr:housenumber=19
n23 v1 x10.13 y50.051 Tamenity=cafe,name=Rössli,old_name=Pferd
n24 v1 x10.14 y50.051 Taddr:housenumber=19
n25 v1 x10.04 y50.049 Taddr:street=Hauptstrasse,addr:housenumber=2
n26 v1 x10.06 y50.049 Taddr:street=Hauptstrasse,addr:housenumber=6
n27 v1 x10.5 y50.5 Tplace=village,name=Fernau
n28 v1 x10.501 y50.5 Ttourism=museum,name=Heimatmuseum
w1 v1 Nn2,n1,n6,n5
w2 v1 Nn2,n5
w3 v1 Nn2,n3,n4,n5
w10 v1 Thighway=primary,name=Hauptstrasse Nn10,n11
w11 v1 Thighway=primary,name=Hauptstrasse Nn11,n12
w12 v1 Thighway=primary,name=Hauptstrasse Nn12,n13
w13 v1 Taddr:interpolation=even Nn25,n26
r1 v1 Ttype=boundary,boundary=administrative,admin_level=2,name=Norland,ISO3166-1=NL Mw1@outer,w3@outer
r2 v1 Ttype=boundary,boundary=administrative,admin_level=8,name=Aldorf,postal_code=1234 Mw1@outer,w2@outer
r3 v1 Ttype=boundary,boundary=administrative,admin_level=8,name=Bedorf Mw2@outer,w3@outer
r4 v1 Ttype=associatedStreet Mw12@street,n24@house
)";

class PlacesFixture : public QueryFixture {
protected:
    Args cluster_args() const { return {"--url", cluster_url(), "--index", alias()}; }

    /// The rows of CSV, without the heading.
    Args places(const Args& options, const std::string& columns = "@type,@id") const {
        const Args rows = split(run_tool(Args{OSMDEX_BINARY, "search", "--format", "csv", "--columns", columns} +
                                         options + cluster_args()));
        return {rows.begin() + 1, rows.end()};
    }

    std::string first_place(const std::string& text, const std::string& columns = "@type,@id") const {
        const Args rows = places({text}, columns);
        return rows.empty() ? "nothing" : rows[0];
    }
};

/// `osmdex serve`, on a free port.
class Serving {
public:
    explicit Serving(const Args& options) : m_process(Args{OSMDEX_BINARY, "serve", "--port", "0"} + options) {
        EXPECT_TRUE(eventually([&] { return m_process.err().contains('\n'); }));
        const std::string log = m_process.err();
        const size_t start = log.find("serving on ");
        if (start == std::string::npos) {
            throw std::runtime_error(log);
        }
        m_url = split(log.substr(start)).at(0).substr(std::string_view("serving on ").size());
    }

    const std::string& url() const { return m_url; }
    Process& process() { return m_process; }
    Reply get(const std::string& target) const { return send_request(m_url, {"GET", target}); }

    /// The properties of each result.
    Json results(const std::string& target) const {
        const Json reply = Json::parse(get(target).body);
        Json all = Json::array();
        for (const Json& feature : reply.at("features")) {
            all.push_back(feature.at("properties"));
        }
        return all;
    }

private:
    Process m_process;
    std::string m_url;
};

} // namespace osmdex::test
