// The timeline: a lane for each way to tell samples apart, and the selected range over them.

class Timeline {
  static MOST_COLUMNS = 250;
  static MOST_NAMES = 24;
  static GOLDEN_ANGLE = 137.5; // hues this far apart stay distinct however many there are

  // onRange gets {start, end} in slices; onFilter a label and one of its values.
  constructor(onRange, onFilter) {
    Object.assign(this, { onRange, onFilter, lanes: [], filterButtons: [] });
    byId("timeline").hidden = !profile.time;
    if (!profile.time) return;

    const byFunction = {
      keyOf: (stack) => stack.leaf,
      groups: hottest.map((id) => ({
        key: id,
        name: functions[id].name,
        colour: functionColour(id),
      })),
    };
    const legend = byFunction.groups.map((group) => this.swatch("span", group));
    this.addLane("Functions", byFunction, legend).classList.add("tall");
    this.addLabelLane("Marks", "mark", 265);
    const byTask = this.addLabelLane("Tasks", "task", 210);
    this.addLabelLane("Mode", "mode", 150);
    for (const cpu of this.valuesOf("cpu").sort((a, b) => a - b)) {
      const title = this.filterButton(element("button", {}, profile.labels.cpu[cpu]), "cpu", cpu);
      this.addLane(title, { ...(byTask ?? byFunction), cpu }, []);
    }
    byId("filter-hint").hidden = !this.filterButtons.length;
    this.addAxis();
    this.listenToHandle("start");
    this.listenToHandle("end");
  }

  // The values that a label takes, most samples first; none if the run never used it.
  valuesOf(label) {
    const values = countBy(everything, (stack) => stack[label]).map(([value]) => value);
    return values.some(Boolean) ? values : [];
  }

  addLabelLane(title, label, firstHue) {
    const groups = this.valuesOf(label)
      .slice(0, Timeline.MOST_NAMES)
      .map((key) => ({
        key,
        name: profile.labels[label][key],
        colour: key ? `hsl(${firstHue + (key - 1) * Timeline.GOLDEN_ANGLE} 48% 64%)` : OTHER_COLOUR,
      }));
    if (!groups.length) return null;
    const grouping = { keyOf: (stack) => stack[label], groups };
    const legend = groups.map((group) =>
      this.filterButton(this.swatch("button", group), label, group.key),
    );
    this.addLane(title, grouping, legend);
    return grouping;
  }

  swatch(tag, { name, colour }) {
    return coloured(element(tag, { className: "swatch", title: name }, name), colour);
  }

  filterButton(button, label, value) {
    button.onclick = () => this.onFilter(label, value);
    this.filterButtons.push({ button, label, value });
    return button;
  }

  addLane(title, grouping, legend) {
    const canvas = element("canvas", {});
    const row = element("div", { className: "lane" }, element("span", {}, title), canvas);
    const groups = [...grouping.groups, { name: "others", colour: OTHER_COLOUR }];
    const lane = { canvas, groups, columns: this.tally(grouping) };
    if (legend.length) row.append(element("div", { className: "legend" }, ...legend));
    byId("lanes").append(row);
    this.lanes.push(lane);
    this.listenToDrag(canvas);
    canvas.onmousemove = (event) =>
      (canvas.title = this.describe(lane, event.offsetX / canvas.clientWidth));
    return row;
  }

  describe({ groups, columns }, position) {
    const column = columns[Math.floor(position * columns.length)] ?? [];
    return groups
      .flatMap(({ name }, group) =>
        column[group] ? [`${name}: ${samplesText(column[group])}`] : [],
      )
      .join("\n");
  }

  // For each column of a lane, the samples of each group, and last those of no group.
  tally({ keyOf, groups, cpu }) {
    const places = new Map(groups.map(({ key }, place) => [key, place]));
    const groupOf = stacks.map((stack) => places.get(keyOf(stack)) ?? groups.length);
    const count = Math.min(slices.length, Timeline.MOST_COLUMNS);
    const columns = Array.from({ length: count }, () => new Float64Array(groups.length + 1));
    slices.forEach((slice, index) => {
      const column = columns[Math.floor((index * count) / slices.length)];
      for (let i = 0; i < slice.length; i += 2)
        if (cpu === undefined || stacks[slice[i]].cpu === cpu)
          column[groupOf[slice[i]]] += slice[i + 1];
    });
    return columns;
  }

  paint() {
    for (const { canvas, groups, columns } of this.lanes) {
      const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
      const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
      const context = canvas.getContext("2d");
      const plain = getComputedStyle(canvas).getPropertyValue("--plain");
      const edge = (index) => Math.round((index * width) / columns.length);
      columns.forEach((column, index) => {
        const samples = column.reduce((a, b) => a + b);
        const level = (count) => Math.round(height * (1 - count / samples));
        let below = 0;
        column.forEach((count, group) => {
          if (!count) return;
          const bottom = level(below);
          below += count;
          const top = level(below);
          context.fillStyle = groups[group].colour.replace("var(--plain)", plain);
          context.fillRect(edge(index), top, edge(index + 1) - edge(index), bottom - top);
        });
      });
    }
  }

  // A time in the axis's unit: seconds, or ticks when the capture does not give the rate.
  timeText(time) {
    return `${Number(time.toPrecision(5))} ${profile.time.unit}`;
  }

  sliceText(slice) {
    const { start, end } = profile.time;
    return this.timeText(start + ((end - start) * slice) / slices.length);
  }

  addAxis() {
    const { start, end } = profile.time;
    const power = 10 ** Math.floor(Math.log10((end - start) / 10));
    const step = [1, 2, 5, 10].map((n) => n * power).find((size) => (end - start) / size <= 10);
    for (let n = Math.ceil(start / step); n * step < end - (end - start) / 25; n++) {
      const tick = element("span", {}, this.timeText(n * step));
      tick.style.left = `${(100 * (n * step - start)) / (end - start)}%`;
      byId("axis").append(tick);
    }
  }

  draw({ range, filters }) {
    if (!profile.time) return;
    this.range = range;
    byId("range").classList.toggle("narrowed", range.end - range.start < slices.length);
    for (const side of ["start", "end"]) {
      byId("range").style.setProperty(`--${side}`, `${(100 * range[side]) / slices.length}%`);
      Object.assign(byId(`range-${side}`), {
        ariaValueMax: slices.length,
        ariaValueNow: range[side],
        ariaValueText: this.sliceText(range[side]),
      });
    }
    for (const { button, label, value } of this.filterButtons)
      button.ariaPressed = filters[label] === value;
  }

  listenToDrag(canvas) {
    const sliceAt = (event) => {
      const { left, width } = canvas.getBoundingClientRect();
      return Math.round(slices.length * Math.min(1, Math.max(0, (event.clientX - left) / width)));
    };
    canvas.onpointerdown = (down) => {
      const anchor = sliceAt(down);
      canvas.setPointerCapture(down.pointerId);
      canvas.onpointermove = canvas.onpointerup = (event) => {
        const [start, end] = [anchor, sliceAt(event)].sort((a, b) => a - b);
        this.onRange(start < end ? { start, end } : wholeRun());
      };
    };
    canvas.onlostpointercapture = () => (canvas.onpointermove = canvas.onpointerup = null);
  }

  listenToHandle(side) {
    byId(`range-${side}`).onkeydown = (event) => {
      const step = event.shiftKey ? 1 : Math.ceil(slices.length / 50);
      const move = { ArrowLeft: -step, ArrowRight: step, Home: -Infinity, End: Infinity }[
        event.key
      ];
      if (!move) return;
      event.preventDefault();
      const { start, end } = this.range;
      const [least, most] = side === "start" ? [0, end - 1] : [start + 1, slices.length];
      this.onRange({
        ...this.range,
        [side]: Math.min(most, Math.max(least, this.range[side] + move)),
      });
    };
  }
}
