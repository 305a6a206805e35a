// Adds sorting, filtering and pointing to a page that is complete without them.
"use strict";

// Before anything is laid out, so that a table of thousands of rows never is in full.
document.documentElement.classList.add("scripted");

function enableTable(section) {
  const body = section.querySelector("tbody");
  const headings = [...section.querySelectorAll("thead th")];
  const filter = section.querySelector("input");
  const count = section.querySelector("output");
  const more = section.querySelector(".more");
  const collator = new Intl.Collator("en", { numeric: true });
  const rows = [...body.rows].map((element) => ({
    element,
    text: [...element.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
  }));
  let sorted = rows;

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matching = sorted.filter((row) => words.every((word) => row.text.includes(word)));
    const fragment = document.createDocumentFragment();
    body.replaceChildren();
    for (const row of matching) fragment.append(row.element);
    body.append(fragment);
    count.value = matching.length < rows.length ? `${matching.length} of ${rows.length}` : "";
    offerMore();
  }

  function offerMore() {
    const last = body.lastElementChild;
    more.hidden = !last || getComputedStyle(last).display !== "none";
  }

  // Numbers start with the largest and words with A. Cells without a number always come last.
  function sortBy(heading) {
    const numeric = heading.classList.contains("number");
    const ascending = heading.hasAttribute("aria-sort")
      ? heading.getAttribute("aria-sort") === "descending"
      : !numeric;
    const sign = ascending ? 1 : -1;
    const keyed = rows.map((row) => {
      const cell = row.element.cells[heading.cellIndex];
      const key = cell.dataset.sort ?? cell.textContent;
      return { row, key: numeric ? parseFloat(key) : key };
    });
    keyed.sort((a, b) =>
      numeric
        ? isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) || 0
        : sign * collator.compare(a.key, b.key),
    );
    sorted = keyed.map((item) => item.row);
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    show();
  }

  for (const heading of headings.filter((each) => !each.classList.contains("trend"))) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(heading));
  }
  filter.addEventListener("input", show);
  more.addEventListener("click", () => {
    body.classList.add("whole");
    offerMore();
  });
  offerMore();
}

function enablePointing() {
  const commits = document.getElementById("commits").content.children;
  const tip = Object.assign(document.createElement("div"), { id: "tip", hidden: true });
  const ring = Object.assign(document.createElement("div"), { id: "ring", hidden: true });
  tip.setAttribute("role", "status");
  document.body.append(ring, tip);
  let shown = null;

  function pointsOf(chart) {
    const line = chart.querySelector("polyline");
    const toScreen = line.getScreenCTM();
    return [...line.points].map((point) => point.matrixTransform(toScreen));
  }

  function hide() {
    shown = null;
    tip.hidden = ring.hidden = true;
  }

  function show(chart, index, point) {
    const value = document.createElement("b");
    value.textContent = chart.dataset.values.split("\t")[index];
    tip.replaceChildren(value, commits[chart.dataset.commits.split(" ")[index]].cloneNode(true));
    tip.hidden = ring.hidden = false;
    shown = { chart, index };
    const gap = 12;
    const furthest = document.documentElement.clientWidth - tip.offsetWidth - gap;
    const left = Math.max(gap, Math.min(point.x - tip.offsetWidth / 2, furthest));
    const above = point.y - tip.offsetHeight - gap;
    tip.style.translate = `${scrollX + left}px ${scrollY + (above > 0 ? above : point.y + gap)}px`;
    ring.style.translate = `${scrollX + point.x}px ${scrollY + point.y}px`;
  }

  // Height counts for little, so that sweeping across a chart visits each result in turn.
  function point(event) {
    const chart = event.target.closest("[data-values]");
    if (!chart) return hide();
    const points = pointsOf(chart);
    const distances = points.map((p) => Math.hypot(p.x - event.clientX, (p.y - event.clientY) / 8));
    const nearest = distances.indexOf(Math.min(...distances));
    show(chart, nearest, points[nearest]);
  }

  function step(event) {
    const chart = event.currentTarget;
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return hide();
    event.preventDefault();
    const points = pointsOf(chart);
    const index = shown?.chart === chart ? shown.index + move : points.length - 1;
    if (points[index]) show(chart, index, points[index]);
  }

  document.body.addEventListener("pointermove", point);
  document.body.addEventListener("pointerdown", point);
  for (const chart of document.querySelectorAll(".chart")) {
    chart.tabIndex = 0;
    chart.addEventListener("keydown", step);
  }
}

function enableFolding() {
  for (const button of document.querySelectorAll(".unfold")) {
    button.addEventListener("click", () => {
      const open = button.classList.toggle("folds");
      for (const entry of button.closest("section").querySelectorAll(".entry, .rest"))
        entry.open = open;
      button.textContent = open ? "Collapse all" : "Expand all";
    });
  }
  function reveal(hash) {
    const entry = document.getElementById(hash.slice(1))?.closest(".entry");
    for (const fold of [entry, entry?.closest(".rest")]) if (fold) fold.open = true;
  }
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (link) reveal(link.hash);
  });
  reveal(location.hash);
}

document.addEventListener("DOMContentLoaded", () => {
  const table = document.getElementById("benchmarks");
  if (table) enableTable(table);
  enablePointing();
  enableFolding();
});
