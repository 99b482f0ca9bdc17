#include "pipeline/cluster_choices.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"
#include <ranges>

namespace osmdex {

void ClusterChoices::default_to(const std::optional<IndexBinding>& remembered) {
    if (!remembered) {
        return;
    }
    index = index.empty() ? remembered->name : index;
    if (!urls.empty()) {
        return; // the rest belongs to the remembered servers
    }
    urls = remembered->urls;
    options.ca_cert = options.ca_cert.empty() ? remembered->ca_cert : options.ca_cert;
    if (user.empty() && options.aws_region.empty() && options.api_key.empty()) {
        user = password ? remembered->user : "";
        options.aws_region = remembered->aws_region;
        options.aws_service = remembered->aws_service;
    }
}

ClusterOptions ClusterChoices::cluster_options() const {
    ClusterOptions whole = options;
    for (const std::string& list : urls.empty() ? std::vector<std::string>{"http://localhost:9200"} : urls) {
        // A variable has no other way to hold several. Any other comma may be part of a password.
        std::string url;
        for (const std::string_view piece : split(list, ',')) {
            if (!url.empty() && (is_http_url(piece) || !list.contains('@'))) {
                whole.urls.emplace_back(std::exchange(url, ""));
            }
            url.append(url.empty() ? "" : ",").append(piece);
        }
        whole.urls.emplace_back(url);
    }
    if (!user.empty()) {
        if (!password) {
            fail<UsageError>("--user needs a password in OSMDEX_PASSWORD or --password-file");
        }
        whole.login = Login{user, *password};
    } else if (std::ranges::contains(insisted, "--password-file")) {
        fail<UsageError>("--password-file needs --user");
    }

    if (std::ranges::count(std::array{!user.empty(), !whole.api_key.empty(), !whole.aws_region.empty()}, true) > 1) {
        fail<UsageError>("give only one of --user, an API key and --aws-region");
    }
    if (whole.aws_region.empty() && whole.aws_service != ClusterOptions().aws_service) {
        fail<UsageError>("--aws-service needs --aws-region");
    }
    if (whole.timeout.count() == 0) {
        fail<UsageError>("--timeout must be above zero");
    }
    return whole;
}

ClusterOptions ClusterChoices::reading_options() const {
    ClusterOptions whole = cluster_options();
    whole.retry_for = whole.retry_for == ClusterOptions().retry_for ? std::chrono::seconds(5) : whole.retry_for;
    return whole;
}

std::vector<IndexNames> ClusterChoices::all_names() const {
    std::vector<std::string_view> names = split(index.empty() ? std::string_view("osm") : index, ',');
    sort_unique(names);
    return {std::from_range,
            names | std::views::transform([](std::string_view name) { return IndexNames(std::string(name)); })};
}

IndexNames ClusterChoices::names() const {
    if (index.contains(',')) {
        fail<UsageError>("--index: only `osmdex query` takes several names");
    }
    return IndexNames(index.empty() ? "osm" : index);
}

void ClusterChoices::refuse_insisted(std::string_view reason) const {
    if (!insisted.empty()) {
        fail<UsageError>("{} {}", insisted.front(), reason);
    }
}

} // namespace osmdex
