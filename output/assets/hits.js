// The hits of a query, as a GeoJSON feature collection.
const typeColors = { node: "#c8362b", way: "#1f66c1", relation: "#7b3fb0" };
const palette = ["#1f66c1", "#e07b00", "#1a8a4a", "#c8362b", "#7b3fb0", "#00929e", "#b8338a", "#8a6d1a", "#5b7f00"];
const otherColor = "#7d8794";
const typeOf = (hit) => hit.id.split("/")[0];

// The values of some items, the most frequent first, each with its count.
function ranked(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

let colorOf = (hit) => typeColors[typeOf(hit)];
const styleOf = (hit) => ({ color: colorOf(hit), weight: 2, fillOpacity: typeOf(hit) === "node" ? 0.7 : 0.15 });

const tagsOf = (hit) => [
  ...Object.entries(hit.properties).filter(([key, value]) => !key.startsWith("@") && value !== null),
  ...(hit.properties["@otherTags"] ?? []).map((pair) => pair.split(/=(.*)/s, 2)),
];

function popup(hit) {
  const rows = tagsOf(hit).map(([key, value]) => make("tr", "", make("td", "", key), make("td", "", String(value))));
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
const coordsToLatLng = ([lon, lat]) => L.latLng(lat, straddles && lon < 0 ? lon + 360 : lon);
const markStyle = { color: "#1c2430", weight: 2, dashArray: "6 5", fill: false, interactive: false };
const marks = L.geoJSON(data.marks, {
  coordsToLatLng,
  style: markStyle,
  pointToLayer: (mark, place) => L.marker(place, { icon: L.divIcon({ className: "mark", iconSize: 18 }), interactive: false }),
}).addTo(map);
const all = L.geoJSON(located.map(([, hit]) => hit), {
  coordsToLatLng,
  style: styleOf,
  pointToLayer: (hit, place) => L.circleMarker(place, { radius: 5 }),
  onEachFeature: (hit, layer) => drawn.set(hit, layer.bindPopup(() => popup(hit), { maxHeight: 320 })),
}).addTo(map);
show(located.length > 0 ? all : marks);

const legend = make("div", "legend");
const swatches = new Map();

// An empty key stands for the type of object.
function colorBy(key) {
  const valueOf = (hit) => (Object.hasOwn(hit.properties, key) ? hit.properties[key] : null);
  const values = key ? ranked(data.features.map(valueOf).filter((value) => value !== null)).slice(0, palette.length) : [];
  const colors = new Map(values.map(([value], place) => [value, palette[place]]));
  colorOf = key ? (hit) => colors.get(valueOf(hit)) ?? otherColor : (hit) => typeColors[typeOf(hit)];
  all.setStyle(styleOf);
  for (const [hit, element] of swatches) element.style.background = colorOf(hit);
  const entries = values.map(([value, count]) => [colors.get(value), `${value} (${count})`]);
  const others = data.features.length - values.reduce((sum, [, count]) => sum + count, 0);
  if (key && others > 0) entries.push([otherColor, `other or none (${others})`]);
  legend.replaceChildren(...entries.map(([color, text]) => make("p", "", swatch(color), text)));
}

const keys = ranked(data.features.flatMap((hit) => tagsOf(hit).map(([key]) => key))).slice(0, 100).map(([key]) => key);
const choice = make("select", "", [...new Set(["", data.colourKey, ...keys])].map((key) => new Option(key || "type of object", key)));
choice.value = data.colourKey;
choice.onchange = () => colorBy(choice.value);
colorBy(data.colourKey);

panel.append(make("p", "quiet", `${data.features.length} ${data.features.length === 1 ? "hit" : "hits"}`));
if (data.truncated) panel.append(make("p", "warning", "There are more. Raise --limit, or give --limit 0 for all."));
panel.append(make("label", "quiet", "Colour by ", choice), legend);
list(data.features, (hit) => {
  const { name, "@distance": distance } = hit.properties;
  const others = tagsOf(hit).filter(([key]) => !key.startsWith("name")).slice(0, 3).map((tag) => tag.join("="));
  const details = [distance === undefined ? [] : `${Math.round(distance)} m`, name ? hit.id : [], others].flat();
  swatches.set(hit, swatch(colorOf(hit)));
  const item = make("button", "item", swatches.get(hit), name ?? hit.id, make("div", "quiet", details.join(" · ")));
  item.onclick = () => {
    const layer = drawn.get(hit);
    if (!layer) return item.replaceWith(popup(hit));
    show(L.featureGroup([layer]), { maxZoom: 18 });
    layer.openPopup();
  };
  return item;
});
