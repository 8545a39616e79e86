// The table of functions, and the source lines beside it.

function shareCell(count, samples, colour) {
  const cell = element("td", { className: "share" }, count ? percent(count / samples) : "");
  cell.style.setProperty("--share", percent(count / samples));
  return coloured(cell, colour);
}

class FunctionTable {
  static PAGE_ROWS = 200;

  // onChoose gets a function.
  constructor(onChoose) {
    Object.assign(this, {
      onChoose,
      key: "selfShare",
      descending: true,
      limit: FunctionTable.PAGE_ROWS,
    });
    this.headers = [...byId("functions").querySelectorAll("th[data-key]")];
    for (const header of this.headers) header.onclick = () => this.sortBy(header.dataset.key);
    byId("more").onclick = () => {
      this.limit *= 5;
      this.draw(this.selection, this.state);
    };
  }

  sortBy(key) {
    this.descending = key === this.key ? !this.descending : key !== "name";
    this.key = key;
    this.draw(this.selection, this.state);
  }

  compare(a, b) {
    const { self, total } = this.selection;
    if (this.key === "name") return functions[a].name.localeCompare(functions[b].name);
    const [first, second] = this.key === "total" ? [total, self] : [self, total];
    return first[a] - first[b] || second[a] - second[b];
  }

  draw(selection, state) {
    Object.assign(this, { selection, state });
    const body = byId("functions").tBodies[0];
    const hadFocus = body.contains(document.activeElement);
    const ids = [...functions.keys()]
      .filter((id) => selection.total[id] > 0 && (state.matches?.[id] ?? true))
      .sort((a, b) => (this.descending ? this.compare(b, a) : this.compare(a, b)));

    body.replaceChildren(...ids.slice(0, this.limit).map((id) => this.makeRow(id)));
    if (hadFocus) body.querySelector(".chosen button")?.focus();
    byId("more").hidden = ids.length <= this.limit;
    byId("more").textContent = `Show more of the ${NUMBERS.format(ids.length)} functions`;
    const order = this.descending ? "descending" : "ascending";
    for (const header of this.headers)
      header.ariaSort = header.dataset.key === this.key ? order : null;
  }

  makeRow(id) {
    const { self, total, samples } = this.selection;
    const { name, file } = functions[id];
    const colour = functionColour(id);
    const shareAndInterval = (count) => [
      shareCell(count, samples, colour),
      element("td", { className: "faint" }, count ? intervalText(count, samples) : ""),
    ];
    const className = id === this.state.chosen ? "chosen" : "";
    return element(
      "tr",
      { className, onclick: () => this.onChoose(id) },
      element(
        "td",
        { className: "text", title: `${name}\n${originOf(id)}` },
        coloured(element("button", { className: "swatch" }, name), colour),
        element("span", { className: "faint" }, baseName(file)),
      ),
      element("td", {}, NUMBERS.format(self[id])),
      ...shareAndInterval(self[id]),
      ...shareAndInterval(total[id]),
    );
  }
}

class SourceLines {
  static MOST_HOT_LINES = 50;

  draw(selection, { chosen }) {
    const counts = countBy(selection, (stack) =>
      chosen === null || stack.leaf === chosen ? stack.line : null,
    );
    this.samples = selection.samples;
    byId("lines-title").textContent =
      chosen === null ? "Hot lines" : `Source of ${functions[chosen].name}`;
    byId("all-lines").hidden = chosen === null;
    byId("no-lines").hidden = counts.length > 0;
    byId("no-lines").textContent =
      chosen !== null && !selection.self[chosen]
        ? "No sample fell in this function's own code."
        : (functions[chosen]?.why ??
          "No source lines are known here. They need a program built with -g.");
    byId("lines").tBodies[0].replaceChildren(
      ...(chosen === null ? this.hottestRows(counts) : this.listingRows(counts)),
    );
  }

  hottestRows(counts) {
    return counts
      .slice(0, SourceLines.MOST_HOT_LINES)
      .map(([{ file, number }, count]) =>
        this.makeRow(file, number, count, profile.sources[file][number]?.trim()),
      );
  }

  // The sampled lines in their order, with the lines around them.
  listingRows(counts) {
    const rows = [];
    for (const file of new Set(counts.map(([line]) => line.file))) {
      const texts = profile.sources[file];
      const shown = new Map();
      for (const [line, count] of counts.filter(([other]) => other.file === file)) {
        for (
          let near = line.number - profile.context;
          near <= line.number + profile.context;
          near++
        )
          if (near in texts && !shown.has(near)) shown.set(near, 0);
        shown.set(line.number, count);
      }
      for (const [number, count] of [...shown].sort(([a], [b]) => a - b)) {
        const row = this.makeRow(file, number, count, texts[number]);
        row.classList.toggle("gap", rows.length > 0 && !shown.has(number - 1));
        rows.push(row);
      }
    }
    return rows;
  }

  makeRow(file, number, count, text = "") {
    const share = shareCell(count, this.samples, PALETTE[0]);
    if (count)
      share.title = `${samplesText(count)}, 95% interval ${intervalText(count, this.samples)}`;
    return element(
      "tr",
      {},
      share,
      element("td", { className: "faint place", title: file }, `${baseName(file)}:${number}`),
      element("td", { className: "text code", title: text.trim() }, text),
    );
  }
}
