// The profile that html_data.c wrote into the page, and the sums that the views need.
//
// functions  each {name, file, why}; elsewhere a function is its index here
// labels     for task, mark, cpu and mode, the name of each value that a stack can have
// lines      each {file, number}, after a null for "unknown"
// sources    for each file, the text of the sampled lines and of `context` lines around them
// stacks     as unpacked below; frames are functions, the outermost first
// slices     equal parts of `time`, each a flat list of pairs: a stack's index and its samples

const profile = JSON.parse(document.getElementById("profile").textContent);
const { functions, slices } = profile;
const stacks = profile.stacks.map(([task, mark, cpu, mode, line, frames], index) => ({
  index,
  task,
  mark,
  cpu,
  mode,
  line: profile.lines[line],
  frames,
  leaf: frames.at(-1),
}));

// The samples in a range of slices whose stacks pass the filters, such as {task: 2}.
function select({ start, end }, filters) {
  const counts = new Float64Array(stacks.length);
  for (const slice of slices.slice(start, end))
    for (let i = 0; i < slice.length; i += 2) counts[slice[i]] += slice[i + 1];

  const tests = Object.entries(filters);
  const members = stacks.filter(
    (stack) => counts[stack.index] && tests.every(([label, value]) => stack[label] === value),
  );
  return { counts, members, samples: sumOf(members, counts), ...countByFunction(members, counts) };
}

function sumOf(members, counts) {
  return members.reduce((sum, stack) => sum + counts[stack.index], 0);
}

// A function that recurses counts once for each sample.
function countByFunction(members, counts) {
  const self = new Float64Array(functions.length);
  const total = new Float64Array(functions.length);
  const lastSeenIn = new Int32Array(functions.length).fill(-1);
  for (const { index, frames, leaf } of members) {
    self[leaf] += counts[index];
    for (const id of frames) {
      if (lastSeenIn[id] !== index) total[id] += counts[index];
      lastSeenIn[id] = index;
    }
  }
  return { self, total };
}

// Pairs of a key and its samples, the most samples first. A stack whose key is null is left out.
function countBy({ members, counts }, keyOf) {
  const sums = new Map();
  for (const stack of members) {
    const key = keyOf(stack);
    if (key !== null) sums.set(key, (sums.get(key) ?? 0) + counts[stack.index]);
  }
  return [...sums].sort(([, a], [, b]) => b - a);
}

function wilsonInterval(count, samples) {
  const z = 1.959964;
  const centre = count + (z * z) / 2;
  const spread = z * Math.sqrt((count * (samples - count)) / samples + (z * z) / 4);
  return [Math.max(0, centre - spread), centre + spread].map((end) => end / (samples + z * z));
}

const wholeRun = () => ({ start: 0, end: slices.length });
const everything = select(wholeRun(), {});
