// The hits of a query, as a GeoJSON feature collection.
const colors = { node: "#c8362b", way: "#1f66c1", relation: "#7b3fb0" };

const tagsOf = (hit) => [
  ...Object.entries(hit.properties).filter(([key]) => !key.startsWith("@")),
  ...(hit.properties["@otherTags"] ?? []).map((pair) => pair.split(/=(.*)/s, 2)),
];

function popup(hit) {
  const rows = tagsOf(hit).map(([key, value]) => make("tr", "", make("td", "", key), make("td", "", value)));
  return make("div", "", make("h2", "", hit.id), table(["key", "value"], rows));
}

// Large shapes go underneath, so that each hit can be clicked.
const extent = (hit) => {
  const box = L.geoJSON(hit).getBounds();
  return (box.getEast() - box.getWest()) * (box.getNorth() - box.getSouth());
};
const located = data.features.filter((hit) => hit.geometry).map((hit) => [extent(hit), hit]);
located.sort((a, b) => b[0] - a[0]);

// Hits on both sides of the antimeridian are drawn together.
const longitudes = located.map(([, hit]) => L.geoJSON(hit).getBounds().getWest());
const straddles = longitudes.some((lon) => lon > 90) && longitudes.some((lon) => lon < -90) &&
  longitudes.every((lon) => Math.abs(lon) > 90);

const drawn = new Map();
const all = L.geoJSON(located.map(([, hit]) => hit), {
  coordsToLatLng: ([lon, lat]) => L.latLng(lat, straddles && lon < 0 ? lon + 360 : lon),
  style: (hit) => {
    const type = hit.properties["@type"];
    return { color: colors[type], weight: 2, fillOpacity: type === "node" ? 0.7 : 0.15 };
  },
  pointToLayer: (hit, place) => L.circleMarker(place, { radius: 5 }),
  onEachFeature: (hit, layer) => drawn.set(hit, layer.bindPopup(() => popup(hit), { maxHeight: 320 })),
}).addTo(map);
show(all);

panel.append(make("p", "quiet", `${data.features.length} ${data.features.length === 1 ? "hit" : "hits"}`));
if (data.truncated) panel.append(make("p", "warning", "There are more. Raise --limit, or give --limit 0 for all."));
list(data.features, (hit) => {
  const { name, "@type": type, "@distance": distance } = hit.properties;
  const others = tagsOf(hit).filter(([key]) => !key.startsWith("name")).slice(0, 3).map((tag) => tag.join("="));
  const details = [distance === undefined ? [] : `${Math.round(distance)} m`, name ? hit.id : [], others].flat();
  const item = make("button", "item", swatch(colors[type]), name ?? hit.id, make("div", "quiet", details.join(" · ")));
  item.onclick = () => {
    const layer = drawn.get(hit);
    if (!layer) return item.replaceWith(popup(hit));
    show(L.featureGroup([layer]), { maxZoom: 18 });
    layer.openPopup();
  };
  return item;
});
