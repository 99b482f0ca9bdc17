// node clients.js FOLDER [SUMMARIES [PART PARTS]]
// Gives each changeset in FOLDER to the npm packages that read such files, and prints how many they accepted.
// SUMMARIES is a JSON file of what OSMCha was sent, by changeset.
const assert = require("assert");
const fs = require("fs");
const parseAdiff = require("osm-adiff-parser-2");
const parseActions = require("@osmcha/osm-adiff-parser");
const parseRealChangeset = require("real-changesets-parser");
const { createTagDiff } = require("changetags");

const [folder, summariesFile, part = 0, parts = 1] = process.argv.slice(2);
const summaries = summariesFile && JSON.parse(fs.readFileSync(summariesFile));
const texts = (elements) => new Map(elements.map((e) => [`${e.type}/${e.id}`, JSON.stringify(e)]));

async function check(id) {
  const json = JSON.parse(fs.readFileSync(`${folder}/${id}.json`));
  assert.strictEqual(json.metadata.id, id);
  const xml = fs.readFileSync(`${folder}/${id}.adiff`, "utf8");
  assert.strictEqual((await parseActions(xml)).actions.length, json.elements.length);
  const fromXml = Object.values(await parseAdiff(xml)).flat();
  assert.strictEqual(fromXml.length, json.elements.length);
  assert.deepStrictEqual(texts(fromXml), texts(json.elements));
  if (summaries) assert.deepStrictEqual(summaries[id], createTagDiff(json));
  const sides = json.elements.length + json.elements.filter((element) => element.old).length;
  assert.strictEqual(parseRealChangeset(json).features.length, sides);
}

(async () => {
  const ids = fs.readdirSync(folder).flatMap((name) => name.match(/^\d+(?=\.json$)/) ?? []);
  const own = ids.filter((id, index) => index % parts === Number(part));
  for (const id of own) {
    await check(id).catch((error) => {
      console.error(`changeset ${id}: ${error.stack.slice(0, 3000)}`);
      process.exit(1);
    });
  }
  console.log(own.length);
})();
