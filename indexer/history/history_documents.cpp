#include "indexer/history/history_documents.hpp"

#include "geometry/area_rule.hpp"
#include "geometry/centroid.hpp"
#include "geometry/geojson.hpp"
#include "history/views.hpp"
#include "osm/properties.hpp"

#include <unordered_map>

namespace osmdex {

extern const std::string_view history_mapping_json;

namespace {

/// Whether no filter's first stage (Filter::may_match) could tell the two versions apart.
bool look_alike(const Object& one, const Object& other) {
    return &one == &other ||
           (one.state == other.state && is_closed_way(one) == is_closed_way(other) && has_same_tags(one, other));
}

/// What filters and sums need of a state that is present.
void write_side(std::string_view name, const EntityState& state, Text& out) {
    static const std::array kinds{Filter("geometry:point"), Filter("geometry:line"), Filter("geometry:polygon"),
                                  Filter("geometry:other")};
    out << Quoted{name} << R"(:{"kind":")" << name_of(mapped_kind(state.entity())) << R"(","couldBe":[)";
    for (Separator comma; const Kind kind : all_kinds) {
        if (kinds.at(static_cast<size_t>(kind)).may_match(state.entity())) {
            out << comma << Quoted{name_of(kind)};
        }
    }
    out << fmt::format(R"(],"length":{},"perimeter":{},"area":{})", state.length(), state.perimeter(), state.area());
    write_tag_list("tags", state.entity().tags, out);
    out << "},";
}

/// Writes a version's visibility, tags and members. The tags are a list of pairs to keep their order, since a server
/// reorders the keys of objects when it returns only part of a document.
void write_content(const Object& version, Text& out) {
    out << R"("visible":)" << (version.visible() ? "true" : "false") << R"(,"tagPairs":[)";
    for (Separator comma; const Tag& tag : version.tags) {
        out << comma << '[' << Quoted{tag.key} << ',' << Quoted{tag.value} << ']';
    }
    out << "],";
    if (!version.nodes.empty()) {
        out << fmt::format(R"("nodes":[{}],)", fmt::join(version.nodes, ","));
    }
    if (!version.members.empty()) {
        out << R"("members":[)";
        for (Separator comma; const Member& member : version.members) {
            out << comma << R"({"type":")" << name_of(member.type) << R"(","ref":)" << member.id << R"(,"role":)"
                << Quoted{member.role} << '}';
        }
        out << "],";
    }
}

void write_bounds(const std::optional<EntityState>& before, const std::optional<EntityState>& after, Text& out) {
    Box box;
    for (const auto* state : {&before, &after}) {
        for (const Location point : *state ? Points((*state)->geometry().points) : Points()) {
            box.extend(point);
        }
    }
    if (!box.empty()) {
        out << R"("bounds":{"west":)" << Degrees{box.min.x} << R"(,"south":)" << Degrees{box.min.y} << R"(,"east":)"
            << Degrees{box.max.x} << R"(,"north":)" << Degrees{box.max.y} << "},";
    }
}

} // namespace

Json history_index_body(Coverage coverage) {
    Json body = Json::parse(history_mapping_json);
    Json& fields = body["mappings"]["properties"];
    fields["before"] = fields["after"];
    body["mappings"]["_meta"]["coverage"] = {{"from", coverage.from}, {"until", coverage.until}};
    return body;
}

std::string history_document_id(ObjectId entity, uint32_t time) {
    return fmt::format("{}/{}@{}", name_of(entity.type), entity.id, time);
}

std::vector<StateRole> roles_of(const Timeline& timeline) {
    const std::vector<Step>& steps = timeline.steps;
    std::vector<StateRole> roles(steps.size());
    // For each changeset, the position of its latest contribution that changed what a filter sees.
    std::unordered_map<uint32_t, size_t> retagged_by;
    int64_t before = -1;
    bool retags = false;
    for (size_t i = 0; i < steps.size(); ++i) {
        const Step& step = steps[i];
        roles[i].time = step.time;
        const bool retagged_earlier = retags;
        retags =
            retags || (i > 0 && !look_alike(timeline.versions[steps[i - 1].version], timeline.versions[step.version]));
        if (i + 1 < steps.size() && timeline.is_absorbed(step, steps[i + 1])) {
            continue;
        }
        roles[i].before = timeline.is_edit(step) ? std::optional(before) : std::nullopt;
        roles[i].unsettled = retagged_earlier;
        if (std::exchange(retags, false) && step.changeset != 0) {
            if (const auto [last, is_first] = retagged_by.try_emplace(step.changeset, i); !is_first) {
                roles[std::exchange(last->second, i)].unsettled = true;
            }
        }
        before = static_cast<int64_t>(i);
    }
    return roles;
}

void StateWriter::write(const std::shared_ptr<const Timeline>& timeline, size_t index, const StateRole& role,
                        Text& out) {
    const Step& step = timeline->steps[index];
    const Object& version = timeline->versions[step.version];
    const auto state_of = [&](const Step& of) -> std::optional<EntityState> {
        if (&of == m_settled_step) {
            return m_settled;
        }
        return of.is_present() ? std::optional(EntityState(timeline, of)) : std::nullopt;
    };
    Contribution edit;
    edit.after = state_of(step);
    edit.before = role.before.value_or(-1) >= 0 ? state_of(timeline->steps[*role.before]) : std::nullopt;
    edit.version_after = &version;
    edit.classify(step);

    write_metadata(version, "", out << '{');
    if (edit.after) {
        const Shape& shape = edit.after->geometry();
        write_geometry(shape, TypeNames::lower_case, out << R"("centroid":)" << centroid(shape) << R"(,"shape":)");
        out << (shape.issue == Issue::none ? "," : fmt::format(R"(,"shapeIssue":"{}",)", name_of(shape.issue)));
    }
    out << R"("entity":)" << entity_number(version.object_id()) << R"(,"type":")" << name_of(version.type)
        << R"(","id":)" << version.id << R"(,"validFrom":")" << format_time(step.time) << "\",";
    if (index + 1 < timeline->steps.size()) {
        out << R"("validTo":")" << format_time(timeline->steps[index + 1].time) << "\",";
    }
    if (index == 0 || timeline->steps[index - 1].version != step.version) {
        write_content(version, out);
    }
    if (edit.before) {
        write_side("before", *edit.before, out);
    }
    if (edit.after) {
        write_side("after", *edit.after, out);
        out << fmt::format(R"("course":"{:x}",)", step.course);
    }
    write_bounds(edit.before, edit.after, out);
    out << R"("edit":{"changeset":)" << step.changeset << R"(,"uid":)" << (role.before ? edit.contributor : step.uid);
    if (role.before) {
        out << fmt::format(R"(,"tagChange":{},"geometryChange":{},"unsettled":{})",
                           edit.is(ContributionType::tag_change), edit.is(ContributionType::geometry_change),
                           role.unsettled);
        m_settled_step = edit.after ? &step : nullptr;
        m_settled = std::move(edit.after);
    }
    out << "}}";
}

} // namespace osmdex
