#include "store/database/head.hpp"

namespace osmdex {
namespace {

std::string checksum_line(std::string_view rest) {
    return fmt::format("{:08x}\n", checksum_of(rest));
}

} // namespace

std::string encode_head(const Layers& layers) {
    Text bytes;
    VarintWriter out(bytes);
    out.number(layers.size());
    for (const SegmentLayer& layer : layers) {
        out.number(layer.size());
        for (const auto& segment : layer) {
            out.string(segment->info().name);
            out.string(segment->info().last_key);
            segment->info().root.write(out);
        }
    }
    return checksum_line(bytes.view()).append(bytes.view());
}

Listing decode_head(std::string_view bytes, const Path& head) {
    const std::string_view rest = bytes.substr(bytes.find('\n') + 1);
    if (!bytes.starts_with(checksum_line(rest))) {
        fail_as_damaged(head, "has a wrong checksum");
    }
    VarintReader in(rest);
    Listing layers(in.count());
    for (auto& layer : layers) {
        layer.resize(in.count());
        for (SegmentInfo& segment : layer) {
            segment = {Path(in.string()).filename(), std::string(in.string()), Stretch::read(in)};
        }
    }
    return layers;
}

} // namespace osmdex
