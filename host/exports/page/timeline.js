// The timeline: a lane for each way to tell stacks apart, and the selected range over them.

// Between times and places on the timeline, which go from 0 to 1.
const runLength = () => timeAt(SLICES) - timeAt(0);
const placeOf = (time) => (time - timeAt(0)) / runLength();
const timeOf = (place) => timeAt(0) + place * runLength();

// A program has its system calls too, or the lane would show little but the kernel.
const otherPrograms = new Set(
  functions.filter(isOfUserProgram).map(({ program, name }) => program ?? name),
);
const commandOf = ({ program, programs }) =>
  program === idleProgram || profile.account.from_reset
    ? program
    : (programs.find((value) => otherPrograms.has(profile.labels.program[value])) ?? program);

class Timeline {
  static MOST_PROGRAM_LANES = 8;
  static DRAG_PIXELS = 6; // a pointer that moves less has only clicked

  // onRange gets {start, end} in slices, and how far the gesture is: "moving", "done" or "step".
  constructor(onRange, onFilter) {
    Object.assign(this, { onRange, lanes: [], cpuButtons: new Map() });
    byId("timeline").hidden = !profile.edges;
    if (!profile.edges) return;

    const byLeaf = {
      keyOf: (id) => id,
      groups: [...hottest, idleFunction]
        .filter((id) => id !== NONE)
        .map((id) => ({
          key: id,
          name: functions[id].name,
          colour: functionColour(id),
        })),
    };
    const legend = byLeaf.groups.map(({ name, colour }) =>
      coloured(element("span", { className: "swatch", title: name }, name), colour),
    );
    const first = this.addLane("Functions", byLeaf);
    first.classList.add("tall");
    first.append(element("div", { className: "legend" }, ...legend));

    this.addLabelLane("Marks", "mark");
    const byTask = this.addLabelLane("Tasks", "task");
    const byProgram = this.addLabelLane("Programs", "program");
    if (profile.account.from_reset) this.addProgramLanes(byLeaf);
    this.addLabelLane("Mode", "mode");
    for (const cpu of labelValues.cpu.toSorted((a, b) => a - b)) {
      const onclick = () => onFilter("cpu", cpu);
      this.cpuButtons.set(cpu, element("button", { onclick }, profile.labels.cpu[cpu]));
      this.addLane(this.cpuButtons.get(cpu), byTask ?? byProgram ?? byLeaf, { cpu });
    }
    this.listenToEdge("start");
    this.listenToEdge("end");
  }

  addLabelLane(title, label) {
    if (!labelValues[label].length) return null;
    const groups = labelValues[label].slice(0, MOST_COLOURED).map((key) => ({
      key,
      name: profile.labels[label][key],
      colour: labelColour(label, key),
    }));
    const values = contexts.map((context) =>
      label === "program" ? commandOf(context) : context[label],
    );
    const groupsByLabel = { keyOf: (_, context) => values[context], groups };
    const row = this.addLane(title, groupsByLabel);
    const leftOut = labelValues[label].length - groups.length;
    if (leftOut) {
      const text = `${countText(leftOut, `more ${label}s`)}, drawn in this one colour`;
      const note = coloured(element("span", { className: "swatch faint" }, text), OTHER_COLOUR);
      row.append(element("div", { className: "legend" }, note));
    }
    return groupsByLabel;
  }

  // In the order in which they began. Each has what it called too, and so its idle time.
  addProgramLanes(byLeaf) {
    const programs = new Set();
    profile.byColumn.each({ start: 0, end: profile.columns.length - 1 }, (id, _, context) => {
      for (const program of contexts[context].programs.toReversed())
        if (labelValues.program.includes(program)) programs.add(program);
    });
    for (const { name } of functions.filter(({ isMarker }) => isMarker))
      programs.delete(profile.labels.program.indexOf(name));
    for (const program of [...programs].slice(0, Timeline.MOST_PROGRAM_LANES))
      this.addLane(profile.labels.program[program], byLeaf, { program });
  }

  addLane(title, { keyOf, groups }, { cpu, program } = {}) {
    const canvas = element("canvas", {});
    const row = element("div", { className: "lane" }, element("span", {}, title), canvas);
    const places = new Map(groups.map(({ key }, place) => [key, place]));
    const groupOf = (id, context) => places.get(keyOf(id, context)) ?? groups.length;
    const lane = {
      canvas,
      cpu,
      program,
      groupOf,
      groups: [...groups, { name: "others", colour: OTHER_COLOUR }],
    };
    byId("lanes").append(row);
    this.lanes.push(lane);
    this.listenToDrag(canvas, (down) => [down, down]);
    canvas.onmousemove = (event) =>
      (canvas.title = this.describe(lane, event.offsetX / canvas.clientWidth));
    return row;
  }

  describe({ groups, columns }, position) {
    const time = timeOf(position);
    const { start, weights } = columns.findLast((it) => it.start <= time) ?? columns[0];
    const parts = groups.map(
      ({ name }, at) => weights[at] && `${name}: ${weightText(weights[at])}`,
    );
    return [timeText(start), ...parts.filter(Boolean)].join("\n");
  }

  // For each column, the weight of each group that passes the filters, and the weight of all.
  tally({ groups, groupOf, cpu, program }, filters) {
    const isInLane = contexts.map((context) => (cpu ?? context.cpu) === context.cpu);
    const isKept = contexts.map(
      (context) => passes(context, filters) && (!program || context.programs.includes(program)),
    );
    // No instruction is counted while the CPU is idle, so that part of a column stays empty. Several
    // CPUs also wait for their turns.
    const showsIdle = profile.isSummed && profile.period && profile.account.cpus === 1;
    return profile.columns.slice(1).map((end, column) => {
      const start = profile.columns[column];
      const weights = new Float64Array(groups.length);
      let whole = 0;
      profile.byColumn.each({ start: column, end: column + 1 }, (id, _, context, weight) => {
        if (!isInLane[context]) return;
        whole += weight;
        if (isKept[context]) weights[groupOf(id - 1, context)] += weight;
      });
      const room = showsIdle ? (end - start) / profile.period : 0;
      return { start, end, weights, whole: Math.max(whole, room) };
    });
  }

  paintLane({ canvas, groups, columns }) {
    const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
    const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
    const context = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const colours = groups.map(({ colour }) =>
      colour.replace(/var\((.*?)\)/, (_, name) => style.getPropertyValue(name)),
    );
    const edge = (time) => Math.round(width * placeOf(time));
    for (const { start, end, weights, whole } of columns) {
      const level = (weight) => Math.round(height * (1 - weight / whole));
      let below = 0;
      weights.forEach((weight, group) => {
        if (!weight) return;
        const [bottom, top] = [level(below), level((below += weight))];
        context.fillStyle = colours[group];
        context.fillRect(edge(start), top, edge(end) - edge(start), bottom - top);
      });
    }
  }

  paintAxis() {
    const [start, end] = [timeAt(0), timeAt(SLICES)];
    const most = Math.min(10, Math.max(2, byId("axis").clientWidth / 70));
    const power = 10 ** Math.floor(Math.log10((end - start) / most));
    const step = [1, 2, 5, 10].map((n) => n * power).find((size) => (end - start) / size <= most);
    const ticks = [];
    for (let n = Math.ceil(start / step); n * step < end - (end - start) / most / 1.5; n++) {
      ticks.push(element("span", {}, timeText(n * step)));
      ticks.at(-1).style.left = `${100 * placeOf(n * step)}%`;
    }
    refill(byId("axis"), ticks);
  }

  paint() {
    if (!profile.edges) return;
    for (const lane of this.lanes) this.paintLane(lane);
    this.paintAxis();
  }

  draw({ range, filters }) {
    if (!profile.edges) return;
    this.range = range;
    byId("range").classList.toggle("narrowed", isNarrowed(range));
    for (const side of ["start", "end"]) {
      byId("range").style.setProperty(`--${side}`, `${100 * placeOf(timeAt(range[side]))}%`);
      Object.assign(byId(`range-${side}`), {
        ariaValueMax: SLICES,
        ariaValueNow: range[side],
        ariaValueText: timeText(timeAt(range[side])),
      });
    }
    if (filters === this.filters) return;
    this.filters = filters;
    for (const [cpu, button] of this.cpuButtons) button.ariaPressed = filters.cpu === cpu;
    for (const lane of this.lanes) lane.columns = this.tally(lane, filters);
    this.paint();
  }

  timeUnder({ clientX }) {
    const { left, width } = byId("range").getBoundingClientRect();
    return timeOf((clientX - left) / width);
  }

  // endsOf gets the time where the pointer went down, and gives the end that stays and the other.
  // A finger that goes up or down scrolls the page: the browser then cancels the pointer.
  listenToDrag(target, endsOf) {
    target.onpointerdown = (down) => {
      if (down.button !== 0) return;
      const [before, grabbed] = [this.range, this.timeUnder(down)];
      const [fixed, moved] = endsOf(grabbed);
      const rangeTo = (event) =>
        rangeNear(...[fixed, moved + this.timeUnder(event) - grabbed].sort((a, b) => a - b));
      let isDragging = false;
      target.setPointerCapture(down.pointerId);
      target.onpointermove = (event) => {
        const [across, along] = [event.clientX - down.clientX, event.clientY - down.clientY];
        isDragging ||= Math.abs(across) > Math.max(Timeline.DRAG_PIXELS, Math.abs(along));
        if (isDragging) this.onRange(rangeTo(event), "moving");
      };
      target.onpointerup = (event) => {
        if (isDragging) this.onRange(rangeTo(event), "done");
        else if (event.pointerType === "mouse" && target.tagName === "CANVAS")
          this.onRange(wholeRun(), "done");
      };
      target.onpointercancel = () => isDragging && this.onRange(before, "done");
    };
    target.onlostpointercapture = () =>
      (target.onpointermove = target.onpointerup = target.onpointercancel = null);
  }

  listenToEdge(side) {
    const edge = byId(`range-${side}`);
    const other = side === "start" ? "end" : "start";
    this.listenToDrag(edge, () => [timeAt(this.range[other]), timeAt(this.range[side])]);
    edge.onkeydown = (event) => {
      const step = event.shiftKey ? 1 : Math.ceil(SLICES / 50);
      const moves = { ArrowLeft: -step, ArrowRight: step, Home: -Infinity, End: Infinity };
      if (event.altKey || !(event.key in moves)) return;
      event.preventDefault();
      const { start, end } = this.range;
      const [least, most] = side === "start" ? [0, end - 1] : [start + 1, SLICES];
      const slice = Math.min(most, Math.max(least, this.range[side] + moves[event.key]));
      this.onRange({ ...this.range, [side]: slice }, "step");
    };
  }
}
