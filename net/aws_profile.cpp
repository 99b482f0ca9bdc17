#include "net/aws_profile.hpp"

#include "base/file.hpp"
#include "base/strings.hpp"

#include <fmt/format.h>
#include <ini.h>

namespace osmdex {
namespace {

/// An empty `name` stands for any setting.
std::optional<std::string> ini_value(const Path& file, const std::string& section, const std::string& name) {
    struct Search {
        const std::string& section;
        const std::string& name;
        std::optional<std::string> value;
    } search{section, name, {}};
    // Session tokens are far longer than the library's default line.
    ini_max_line = 1 << 16;
    ini_allow_inline_comments = false;
    ini_allow_multiline = false;
    const auto take = [](void* context, const char* in_section, const char* key, const char* value) {
        auto& wanted = *static_cast<Search*>(context);
        if (wanted.section == trim(in_section) && (wanted.name.empty() || wanted.name == key)) {
            wanted.value = value;
        }
        return 1;
    };
    ini_parse(file.c_str(), take, &search);
    return search.value;
}

} // namespace

AwsProfile AwsProfile::current() {
    return {environment("AWS_PROFILE").value_or("default")};
}

bool AwsProfile::exists() const {
    return (*this)[""].has_value();
}

std::optional<std::string> AwsProfile::operator[](const std::string& setting) const {
    const Path folder = Path(environment("HOME").value_or("/")) / ".aws";
    const auto value =
        ini_value(environment("AWS_SHARED_CREDENTIALS_FILE").value_or(folder / "credentials"), name, setting);
    return value ? value
                 : ini_value(environment("AWS_CONFIG_FILE").value_or(folder / "config"),
                             name == "default" ? name : "profile " + name, setting);
}

std::optional<std::string> aws_setting(std::initializer_list<const char*> variables, const std::string& in_profile) {
    for (const char* variable : variables) {
        if (auto value = environment(variable)) {
            return value;
        }
    }
    return AwsProfile::current()[in_profile];
}

std::string aws_region() {
    return aws_setting({"AWS_REGION", "AWS_DEFAULT_REGION"}, "region").value_or("us-east-1");
}

std::string aws_host(const std::string& service, const std::string& region) {
    return fmt::format("{}.{}.amazonaws.com{}", service, region, region.starts_with("cn-") ? ".cn" : "");
}

} // namespace osmdex
