#include "changesets/knowledge.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "base/strings.hpp"
#include "changesets/destination.hpp"
#include "input/input_file.hpp"
#include "input/xml_parser.hpp"

namespace osmdex {
namespace {

/// What comes before and after a Knowledge's text at the end of a file.
struct KnowledgeMark {
    std::string_view start;
    std::string_view end;

    std::string around(const Knowledge& knowledge) const { return fmt::format("{}{}{}", start, knowledge.text(), end); }
};

constexpr KnowledgeMark json_mark{R"(,"osmdex":")", "\"}"};
constexpr KnowledgeMark xml_mark{"<!-- osmdex ", " -->\n</osm>\n"};

std::optional<Knowledge> read_mark(std::string_view content, KnowledgeMark mark) {
    const size_t start = content.ends_with(mark.end) ? content.rfind(mark.start) : std::string_view::npos;
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    content.remove_prefix(start + mark.start.size());
    std::vector<int64_t> numbers;
    for (const std::string_view word : split(content.substr(0, content.rfind(mark.end)), ' ')) {
        numbers.push_back(parse_number<int64_t>(word).value_or(-1));
    }
    if (numbers.size() != 7 || std::ranges::min(numbers) < 0) {
        return std::nullopt;
    }
    return Knowledge{numbers[0],      numbers[1],      numbers[2],
                     numbers[3] != 0, numbers[4] != 0, static_cast<Knowledge::Metadata>(numbers[5]),
                     numbers[6] != 0};
}

/// Adds an element that the changeset itself edited. `old_version` is 0 if it has no old side.
void show_element(FileKnowledge& file, ObjectId object, Time timestamp, int64_t old_version, int64_t version) {
    if (old_version > 0) {
        file.with_old_side.push_back(object);
    }
    Knowledge& shown = file.shown;
    shown.last_edit = std::max(shown.last_edit, timestamp);
    shown.edits += old_version > 0 ? version - old_version : 1;
    shown.whole_objects += old_version > 0 || version == 1 ? 1 : 0;
}

void show_metadata(Knowledge& shown, std::string_view open, bool incomplete) {
    using Metadata = Knowledge::Metadata;
    shown.metadata = open.empty() ? Metadata::none : (open == "false" ? Metadata::closed : Metadata::open);
    shown.has_all_data = shown.is_complete = !incomplete;
}

int64_t as_version(std::string_view text) {
    return parse_number<uint32_t>(text).value_or(0);
}

ObjectId as_object(std::string_view type, std::string_view id) {
    return {parse_type(type).value_or(Type::node), parse_number<Id>(id).value_or(0)};
}

FileKnowledge shown_in_json(std::string_view content, const std::string& changeset) {
    // The shapes are nearly all of a large file, and are not kept.
    const auto is_wanted = [](int /*depth*/, Json::parse_event_t event, const Json& key) {
        return event != Json::parse_event_t::key || (key != "nodes" && key != "members" && key != "tags");
    };
    const Json file = Json::parse(content, is_wanted);
    FileKnowledge stored;
    for (const Json& element : file.at("elements")) {
        if (element.value("changeset", "") == changeset) {
            show_element(stored, as_object(element.value("type", ""), element.value("id", "")),
                         parse_time(element.value("timestamp", "")).value_or(0),
                         element.contains("old") ? as_version(element["old"].value("version", "")) : 0,
                         as_version(element.value("version", "")));
        }
    }
    show_metadata(stored.shown, file.at("metadata").value("open", ""), file.at("metadata").contains("incomplete"));
    return stored;
}

class ShownInXml : public XmlParser {
public:
    explicit ShownInXml(std::string changeset) : m_changeset(std::move(changeset)) {}

    FileKnowledge read(std::string_view content) {
        constexpr size_t piece_bytes = size_t{1} << 20U;
        for (size_t at = 0; at < content.size(); at += piece_bytes) {
            feed(content.substr(at, piece_bytes));
            record_done();
        }
        feed({});
        return m_file;
    }

private:
    void start_element(std::string_view name, Attributes attributes) override {
        if (name == "changeset") {
            show_metadata(m_file.shown, attribute(attributes, "open"), !attribute(attributes, "incomplete").empty());
        } else if (name == "action") {
            m_old_version = 0;
        } else if (name == "old") {
            m_in_old = true;
        } else if (parse_type(name) && m_in_old) {
            m_old_version = as_version(attribute(attributes, "version"));
        } else if (parse_type(name) && attribute(attributes, "changeset") == m_changeset) {
            show_element(m_file, as_object(name, attribute(attributes, "id")),
                         parse_time(attribute(attributes, "timestamp")).value_or(0), m_old_version,
                         as_version(attribute(attributes, "version")));
        }
    }

    void end_element(std::string_view name) override { m_in_old = m_in_old && name != "old"; }

    std::string m_changeset;
    FileKnowledge m_file;
    bool m_in_old = false;
    int64_t m_old_version = 0;
};

bool has_edits_beyond(const Knowledge& one, const Knowledge& other) {
    return one.last_edit > other.last_edit || one.edits > other.edits || one.whole_objects > other.whole_objects;
}

/// For two files with the same edits.
bool has_details_beyond(const Knowledge& one, const Knowledge& other) {
    const auto has_more = [](const Knowledge& a, const Knowledge& b) {
        return (a.has_all_data && !b.has_all_data) || (a.reaches_outside && !b.reaches_outside) ||
               a.metadata > b.metadata;
    };
    return has_more(one, other) || (!has_more(other, one) && one.is_complete && !other.is_complete);
}

/// However far a changeset goes on, it cannot lose an object's old side or its final comment. A file without them comes
/// from a store that began too late, or from a run without metadata.
bool has_irreplaceable_parts(const FileKnowledge& stored, const FileKnowledge& fresh) {
    const auto is_kept = [&](ObjectId object) { return std::ranges::binary_search(fresh.with_old_side, object); };
    return !std::ranges::all_of(stored.with_old_side, is_kept) ||
           (stored.shown.metadata == Knowledge::Metadata::closed && fresh.shown.metadata == Knowledge::Metadata::none);
}

bool exceeds(const Knowledge& stored, const Knowledge& fresh) {
    return has_edits_beyond(stored, fresh) || (!has_edits_beyond(fresh, stored) && has_details_beyond(stored, fresh));
}

/// A file of release 0.1 has no mark even if it knows more than it shows. So what the two files show comes first.
bool shown_exceeds(const Knowledge& stored, const FileKnowledge& fresh) {
    if (has_edits_beyond(stored, fresh.shown)) {
        return exceeds(stored, fresh.whole);
    }
    return !has_edits_beyond(fresh.shown, stored) && has_details_beyond(stored, fresh.whole);
}

} // namespace

std::string Knowledge::text() const {
    return fmt::format("{} {} {} {:d} {:d} {} {:d}", last_edit, edits, whole_objects, has_all_data, reaches_outside,
                       static_cast<int>(metadata), is_complete);
}

FileKnowledge FileKnowledge::of(const Changeset& changeset, const ChangesetInfo& info, bool incomplete) {
    FileKnowledge file;
    for (const Element& element : changeset.elements) {
        if (const Object& version = *element.after.object; version.changeset == changeset.id && !element.indirect) {
            const uint32_t old_version = element.action != Action::create ? element.before.object->version : 0;
            show_element(file, version.object_id(), version.timestamp, old_version, version.version);
        }
    }
    show_metadata(file.shown, info.attribute("open"), incomplete);
    file.whole = {changeset.last_edit_time,
                  static_cast<int64_t>(changeset.edit_count),
                  static_cast<int64_t>(changeset.whole_objects),
                  !changeset.lacks_data,
                  changeset.reaches_outside,
                  file.shown.metadata,
                  !incomplete};
    return file;
}

std::string FileKnowledge::json_ending() const {
    return whole == shown ? "}" : json_mark.around(whole);
}

std::string FileKnowledge::xml_ending() const {
    return whole == shown ? "</osm>\n" : xml_mark.around(whole);
}

bool knows_more(const File& stored, const Publication& file) {
    const bool is_json = file.format == Publication::Format::json;
    try {
        std::string content;
        ByteStream stream(stored);
        for (std::string_view bytes; !(bytes = stream.next()).empty();) {
            content += bytes;
        }
        if (content == file.content) {
            return false;
        }
        const std::string id = std::to_string(file.changeset);
        const FileKnowledge old = is_json ? shown_in_json(content, id) : ShownInXml(id).read(content);
        if (has_irreplaceable_parts(old, file.knowledge)) {
            return true;
        }
        const auto marked = read_mark(content, is_json ? json_mark : xml_mark);
        return marked ? exceeds(*marked, file.knowledge.whole) : shown_exceeds(old.shown, file.knowledge);
    } catch (const FileFault&) {
        throw;
    } catch (const Interrupted&) {
        throw;
    } catch (const Error& error) {
        log::warning("{} is damaged, and is written anew: {}", file.name(), error.what());
    } catch (const Json::exception& error) {
        log::warning("{} is damaged, and is written anew: {}", file.name(), error.what());
    }
    return false;
}

} // namespace osmdex
