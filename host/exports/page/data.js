// What html_data.c wrote into the page. Things refer to each other by index.
//
// functions     each {name, file, note, why, program, isCode, isUserCode, isMarker, isIdle,
//               cyclesEach, slowBecause}; `why` says why it has no source, and `program` is left
//               out for the main one. A marker, such as "[idle]", is a program of its own
// files         each {path, name, text, isEdited}; `text` has lines by number
// lines         each [function, file, number]; the number is 0 if it is unknown
// instructions  each [address, the function that holds it, place, text, ...those inlined there];
//               the place is as "f.cold+0x12", without the name if that is the function's
// labels        for task, program, mode, mark and cpu, the name of each value
// contexts      each a value for every label, and `programs`: all that the stack passes through
//
// The rest is of one event. `otherEvents` has the same for each of the others.
//
// nodes         of the tree of calls: how far back its parent stands (0 for the root), function
// places        for each node: line, and instruction plus one. Empty if `isSummed`
// edges         the times between which the slices lie, or null if the run is one slice
// columns       likewise for the timeline's lanes, which may be finer
//
// A ledger has rows of two numbers and a context, and for each slice the rows' weights and calls:
//
// byNode        the node at which stacks end
// byColumn      the innermost function plus one, or 0 for a small one; its slices are `columns`
//
// With `isSummed`, the tree may lack thin calls, and the tables come from these:
//
// byLeaf        line, instruction: self
// byCall        caller plus one, callee: total
// byFunction, byLine, byFile, byInstruction: total less self

const dataIn = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");
const SUMS = ["byLeaf", "byCall", "byFunction", "byLine", "byFile", "byInstruction"];
const NONE = -1;

// Undoes numbers_add in html_json.c.
function unpack(text) {
  const [RADIX, ZERO, LAST_ZERO] = [31, "=".charCodeAt(0), "]".charCodeAt(0)];
  const numbers = new Float64Array(text.length);
  let count = 0;
  for (let at = 0, scale = 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    numbers[count] += scale * (code - (code >= LAST_ZERO ? LAST_ZERO : ZERO));
    scale = code >= LAST_ZERO ? 1 : scale * RADIX;
    if (code >= LAST_ZERO) count++;
  }
  return numbers.subarray(0, count);
}

// As html_ledger.c writes it.
class Ledger {
  constructor([rows, sizes, entries]) {
    const numbers = unpack(entries);
    this.rows = Int32Array.from(unpack(rows), (step) => (step % 2 ? -(step >> 1) : step >> 1));
    for (let at = 3; at < this.rows.length; at++) this.rows[at] += this.rows[at - 3];
    this.starts = [0]; // of each slice, among the entries
    for (const size of unpack(sizes)) this.starts.push(this.starts.at(-1) + size);
    this.row = new Int32Array(this.starts.at(-1));
    [this.weight, this.calls] = [1, 2].map(() => new Float64Array(this.row.length));
    for (let slice = 1, entry = 0, at = 0; slice < this.starts.length; slice++)
      for (let row = -1; entry < this.starts[slice]; entry++) {
        const step = numbers[at++];
        this.row[entry] = row += step || 1;
        this.weight[entry] = step ? Math.floor(numbers[at] / 2) : this.weight[entry - 1];
        if (step && numbers[at++] % 2) this.calls[entry] = numbers[at++];
      }
  }

  each({ start, end }, visit) {
    const { rows, row, weight, calls, starts } = this;
    for (let entry = starts[start]; entry < starts[end]; entry++) {
      const at = 3 * row[entry];
      visit(rows[at], rows[at + 1], rows[at + 2], weight[entry], calls[entry]);
    }
  }
}

function unpacked(data, unit = data.unit) {
  const run = { ...data, ...data.otherEvents.find((event) => event.unit === unit) };
  for (const key of ["nodes", "places"]) run[key] = unpack(run[key]);
  for (const key of ["byNode", "byColumn", ...(run.isSummed ? SUMS : [])])
    run[key] = new Ledger(run[key]);
  run.thinCalls = run.functions.length - 1;
  return run;
}
