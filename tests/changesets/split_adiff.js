// node split_adiff.js ADIFF FOLDER
// Turns an augmented diff back into the data before it, FOLDER/before.opl, and the edits, FOLDER/edits.opl.
const fs = require("fs");
const parseAdiff = require("osm-adiff-parser-2");

const [adiff, folder] = process.argv.slice(2);
const escaped = (text) => text.replace(/[^A-Za-z0-9]/gu, (letter) => `%${letter.codePointAt(0).toString(16)}%`);
const nameOf = (type, id) => type[0] + id;

function opl(e) {
  const tags = Object.entries(e.tags).map((tag) => tag.map(escaped).join("="));
  const geometry = {
    node: () => `x${e.lon ?? ""} y${e.lat ?? ""}`,
    way: () => `N${e.nodes.map((node) => `n${node.ref}`)}`,
    relation: () => `M${e.members.map((member) => `${nameOf(member.type, member.ref)}@${escaped(member.role)}`)}`,
  }[e.type]();
  const metadata = `v${e.version} d${e.visible === "false" ? "D" : "V"} c${e.changeset} t${e.timestamp} i${e.uid}`;
  return `${nameOf(e.type, e.id)} ${metadata} u${escaped(e.user)} T${tags} ${geometry}`;
}

parseAdiff(fs.readFileSync(adiff, "utf8")).then((byChangeset) => {
  const elements = Object.values(byChangeset).flat();
  const before = elements.flatMap((e) => (e.old ? [opl(e.old)] : []));
  const edits = elements.filter((e) => e.version !== e.old?.version).map(opl);

  // Unedited members are known only by their place, and a member way's nodes have no ids.
  const known = new Set(elements.map((e) => nameOf(e.type, e.id)));
  let spareId = 9e9;
  function addMember(name, geometry) {
    if (!known.has(name)) before.push(`${name} v1 c1 t2010-01-01T00:00:00Z ${geometry()}`);
    known.add(name);
    return name;
  }
  const addNode = (node) => addMember(`n${node.ref ?? ++spareId}`, () => `x${node.lon} y${node.lat}`);
  for (const side of elements.flatMap((e) => (e.old ? [e.old, e] : [e]))) {
    side.nodes?.forEach(addNode);
    for (const member of side.members ?? []) {
      if (member.type === "node") addNode(member);
      if (member.type === "way") addMember(`w${member.ref}`, () => `N${member.nodes.map(addNode)}`);
    }
  }
  fs.writeFileSync(`${folder}/before.opl`, before.join("\n") + "\n");
  fs.writeFileSync(`${folder}/edits.opl`, edits.join("\n") + "\n");
});
