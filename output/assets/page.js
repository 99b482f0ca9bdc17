"use strict";
// What both pages share. Text from the data only ever becomes text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const panel = document.querySelector("aside");

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  for (const child of children.flat()) element.append(child);
  return element;
}

function swatch(color) {
  const element = make("span", "swatch");
  element.style.background = color;
  return element;
}

function table(headings, rows) {
  const head = make("thead", "", make("tr", "", headings.map((text) => make("th", "", text))));
  return make("table", "", head, make("tbody", "", rows));
}

// Adds rows a few hundred at a time, so that a long list opens at once.
function list(items, render, from = 0) {
  const end = from + 300;
  for (const item of items.slice(from, end)) panel.append(render(item));
  if (end < items.length) {
    const more = make("button", "item quiet", `Show more (${items.length - end} left)`);
    more.onclick = () => {
      more.remove();
      list(items, render, end);
    };
    panel.append(more);
  }
}

const map = L.map("map", { preferCanvas: true, maxZoom: 21, zoomSnap: 0.25 }).setView([0, 0], 2);
map.attributionControl.addAttribution(
  'Data © <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors, ODbL',
);
L.control.scale().addTo(map);
const tiles = L.tileLayer("https://tile.openstreetmap.org/{z}/{x}/{y}.png", { maxNativeZoom: 19, maxZoom: 21 });
const layers = L.control.layers(null, { "Background map (online)": tiles }, { collapsed: false }).addTo(map);

function show(layer, options = {}) {
  const bounds = layer.getBounds();
  if (bounds.isValid()) map.fitBounds(bounds, { padding: [30, 30], maxZoom: 19, animate: false, ...options });
}
