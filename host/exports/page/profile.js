// The profile of the chosen event: its tree of calls, and its slices of time.

const written = dataIn("profile");
const EVENTS = [written, ...written.otherEvents].map(({ unit }) => unit);
const eventInAddress = () =>
  EVENTS.find((name) => name === new URLSearchParams(location.hash.slice(1)).get("event")) ??
  EVENTS[0];
const profile = comparison
  ? joinRuns(unpacked(written), unpacked(comparison.old), unpack(comparison.matches))
  : unpacked(written, eventInAddress());
const { functions, files, contexts, isSampled, hasCalls } = profile;
const lines = profile.lines.map(([id, file, number]) => ({ id, file, number }));
const LABELS = Object.keys(profile.labels);

// Node 0 is the root, and a parent comes before its children.
const tree = (() => {
  const { nodes, places } = profile;
  const size = 1 + nodes.length / 2;
  const [parent, id, line, instruction, firstChild, nextSibling] = [1, 2, 3, 4, 5, 6].map(() =>
    new Int32Array(size).fill(NONE),
  );
  for (let node = 1, at = 0; node < size; node++, at += 2) {
    parent[node] = nodes[at] && node - nodes[at];
    id[node] = nodes[at + 1];
    nextSibling[node] = firstChild[parent[node]];
    firstChild[parent[node]] = node;
    if (profile.isSummed) continue;
    line[node] = places[at];
    instruction[node] = places[at + 1] - 1;
  }
  return { size, parent, id, line, instruction, firstChild, nextSibling };
})();

// A way to group frames: keyOf gives a node's group, below `count`, or NONE. What recurses must
// count once in a total, so `outermost` flags the nodes that have none of their group above them.
function grouping(count, keyOf) {
  const keys = new Int32Array(tree.size).fill(NONE);
  const outermost = new Uint8Array(tree.size);
  const open = new Int32Array(count);
  for (let node = tree.firstChild[0]; node > 0;) {
    const key = (keys[node] = keyOf(node));
    if (key !== NONE) outermost[node] = open[key]++ === 0;
    if (tree.firstChild[node] !== NONE) {
      node = tree.firstChild[node];
      continue;
    }
    for (; node > 0; node = tree.parent[node]) {
      if (keys[node] !== NONE) open[keys[node]]--;
      if (tree.nextSibling[node] !== NONE) break;
    }
    if (node > 0) node = tree.nextSibling[node];
  }
  return { keys, outermost };
}

function once(make) {
  let made;
  return () => (made ??= make());
}

// A table has `count` rows, and keyOf gives the one for a line and an instruction.
function tableOf(ledger, count, keyOf) {
  const ofTree = once(() =>
    grouping(count, (node) => keyOf(tree.line[node], tree.instruction[node])),
  );
  return { ledger: profile[ledger], count, keyOf, ofTree };
}

const byFunction = tableOf("byFunction", functions.length, (line) => lines[line].id);
const byLine = tableOf("byLine", lines.length, (line) => line);
const byFile = tableOf("byFile", files.length, (line) => lines[line].file);
const byInstruction = tableOf("byInstruction", profile.instructions.length, (_, key) => key);

const SLICES = profile.edges ? profile.edges.length - 1 : 1;
const timeAt = (edge) => profile.edges[edge];

function edgeNear(time) {
  const next = profile.edges.findIndex((edge) => edge >= time);
  if (next <= 0) return next ? SLICES : 0;
  return time - timeAt(next - 1) < timeAt(next) - time ? next - 1 : next;
}

// From the edge nearest to each time; if that is the same one, the slice nearest to both.
function rangeNear(from, to) {
  const [start, end] = [from, to].map(edgeNear);
  if (start < end) return { start, end };
  const isBefore = end === SLICES || (end > 0 && from + to < 2 * timeAt(end));
  return { start: end - isBefore, end: end + !isBefore };
}

const rangeOfRun = (run) => ({ start: run, end: run + 1 });
const wholeRun = () => (comparison ? rangeOfRun(NEW) : { start: 0, end: SLICES });
const isNarrowed = ({ start, end }) => !comparison && end - start < SLICES;

const idleFunction = functions.findIndex(({ isIdle }) => isIdle);
const idleProgram = profile.labels.program.indexOf(functions[idleFunction]?.name);
