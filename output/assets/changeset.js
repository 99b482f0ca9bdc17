const colors = { before: "#d1495b", after: "#00798c", reshaped: "#8d96a3" };
const { elements, metadata } = data;

// Unbroken runs of located points.
function runs(nodes = []) {
  const found = [[]];
  for (const node of nodes) {
    if (node.lat === undefined) found.push([]);
    else found.at(-1).push([Number(node.lat), Number(node.lon)]);
  }
  return found.filter((run) => run.length > 1);
}

function draw(side, style) {
  const parts = [side, ...(side.members ?? [])];
  const lines = parts.flatMap((part) => runs(part.nodes));
  const points = parts.filter((part) => part.lat !== undefined);
  const radius = Object.keys(side.tags).length > 0 ? 6 : 2.5;
  return [
    ...(lines.length > 0 ? [L.polyline(lines, style)] : []),
    ...points.map((point) =>
      L.circleMarker([Number(point.lat), Number(point.lon)], { ...style, dashArray: null, radius, fillOpacity: 0.6 }),
    ),
  ];
}

function tagRows(element, onlyChanged) {
  const before = new Map(Object.entries(element.old?.tags ?? {}));
  const after = new Map(Object.entries(element.tags));
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((key) => {
    const changed = before.get(key) !== after.get(key);
    const cell = (tags, mark) => make("td", changed && tags.has(key) ? mark : "", tags.get(key) ?? "");
    return changed || !onlyChanged ? [make("tr", "", make("td", "", key), cell(before, "removed"), cell(after, "added"))] : [];
  });
}

function heading(element) {
  const name = element.tags.name ?? element.old?.tags.name;
  const verb = element.indirect ? "reshaped" : { create: "created", modify: "modified", delete: "deleted" }[element.action];
  return [make("b", "", `${element.type} ${element.id}`), ` ${verb}`, name ? `: ${name}` : ""];
}

const groups = { before: L.featureGroup(), after: L.featureGroup(), reshaped: L.featureGroup() };
const edited = L.featureGroup();
const drawn = new Map();
for (const element of elements) {
  const own = L.featureGroup();
  for (const [when, side] of [["before", element.old], ["after", element]]) {
    const group = element.indirect ? "reshaped" : when;
    const style = { color: colors[group], weight: element.indirect ? 1.5 : 2.5, dashArray: when === "before" ? "5 5" : null };
    for (const layer of side ? draw(side, style) : []) {
      layer.bindPopup(() => make("div", "", heading(element), table(["key", "before", "after"], tagRows(element, false))), { maxHeight: 300 });
      layer.addTo(groups[group]).addTo(own);
      if (!element.indirect) layer.addTo(edited);
    }
  }
  drawn.set(element, own);
}
for (const [name, label] of [["reshaped", "Reshaped through a member"], ["before", "Before"], ["after", "After"]]) {
  layers.addOverlay(groups[name].addTo(map), make("span", "", swatch(colors[name]), label).innerHTML);
}
show(edited);

const comment = metadata.tag.find((tag) => tag.k === "comment");
const count = (action) => elements.filter((element) => element.action === action && !element.indirect).length;
if (comment) panel.append(make("p", "", comment.v));
panel.append(
  make("p", "quiet", [metadata.user, metadata.created_at].filter(Boolean).join(" · ")),
  make("p", "", `${count("create")} created, ${count("modify")} modified, ${count("delete")} deleted, ` +
    `${elements.filter((element) => element.indirect).length} reshaped`),
);
if (metadata.incomplete) panel.append(make("p", "warning", "Incomplete: some edits, old versions or members are missing."));

const retagged = elements.filter((element) => tagRows(element, true).length > 0);
panel.append(make("h2", "", retagged.length > 0 ? "Tag changes" : "No tag changes"));
list(retagged, (element) => {
  const button = make("button", "item", heading(element));
  button.onclick = () => show(drawn.get(element));
  return make("div", "", button, table(["key", "before", "after"], tagRows(element, true)));
});
