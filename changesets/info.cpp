#include "changesets/info.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "input/input_file.hpp"
#include "input/xml_parser.hpp"

namespace osmdex {
namespace {

class InfoParser : public XmlParser {
public:
    InfoById infos;

private:
    void start_element(std::string_view name, Attributes attributes) override {
        constexpr size_t most_changesets = 1'000'000;
        constexpr size_t most_tags = 10'000;
        if (depth() == 0 && name != "osm") {
            fail("it is not a list of changesets");
        }
        if (name == "changeset" && depth() == 1) {
            const auto id = parse_number<uint32_t>(attribute(attributes, "id"));
            if (!id || infos.size() >= most_changesets) {
                fail("a changeset has no valid id, or there are over {}", most_changesets);
            }
            m_current = &(infos[*id] = {});
            for (; *attributes != nullptr; attributes += 2) {
                m_current->attributes.emplace_back(attributes[0], attributes[1]);
            }
        } else if (name == "tag" && m_current != nullptr && depth() == 2 && m_current->tags.size() < most_tags) {
            m_current->tags.emplace_back(attribute(attributes, "k"), attribute(attributes, "v"));
        }
    }

    void end_element(std::string_view /*name*/) override {
        if (depth() == 1) {
            m_current = nullptr;
            record_done();
        }
    }

    ChangesetInfo* m_current = nullptr;
};

} // namespace

std::string_view ChangesetInfo::attribute(std::string_view name) const {
    const auto found = std::ranges::find(attributes, name, &Pairs::value_type::first);
    return found == attributes.end() ? std::string_view() : found->second;
}

ChangesetInfo ChangesetInfo::from_edits(const Changeset& changeset) {
    const Object& first = *changeset.first_edit;
    ChangesetInfo info{{{"id", std::to_string(changeset.id)}, {"created_at", format_time(first.time)}}, {}};
    if (first.uid != 0) {
        info.attributes.insert(info.attributes.end(),
                               {{"user", std::string(first.user)}, {"uid", std::to_string(first.uid)}});
    }
    Box box;
    const auto extend = [&](Location point) { return point.known() ? box.extend(point) : void(); };
    for (const Element& element : changeset.elements) {
        for (const Side* side : {&element.before, &element.after}) {
            if (side->object != nullptr && side->object->visible() && !element.indirect) {
                extend(side->object->location);
                std::ranges::for_each(side->points, extend);
            }
        }
    }
    for (const auto& [name, value] :
         {std::pair{"min_lat", box.min.y}, {"min_lon", box.min.x}, {"max_lat", box.max.y}, {"max_lon", box.max.x}}) {
        if (Text degrees; !box.empty()) {
            info.attributes.emplace_back(name, (degrees << Degrees{value}).str());
        }
    }
    return info;
}

InfoById read_changeset_infos(const File& file) {
    InfoParser parser;
    ByteStream stream(file);
    for (bool more = true; more;) {
        const std::string_view bytes = stream.next();
        parser.feed(bytes);
        more = !bytes.empty();
    }
    return std::move(parser.infos);
}

bool is_incomplete(const Changeset& changeset, const ChangesetInfo& info, Time covered_from) {
    // The feed's name for the count is the API's old one.
    const auto count = parse_number<uint64_t>(
        info.attribute(info.attribute("changes_count").empty() ? "num_changes" : "changes_count"));
    const bool falls_short = info.is_closed() && changeset.edit_count < count.value_or(0);
    const bool began_before = parse_time(info.attribute("created_at")).value_or(covered_from) < covered_from;
    return changeset.lacks_data || changeset.reaches_outside || falls_short || began_before;
}

} // namespace osmdex
