"use strict";
// Everything here is a convenience: without it the page shows every row, in its first order.
// A list is an element with `data-shown`, and its rows are its children. A row that the search leaves out is
// `hidden`. One that waits for "Show more" is `.beyond`, which only a screen hides, so that it is printed.
(() => {
  const STEP = 200;
  const FEW = 3;
  // These have no menu until a link chooses them.
  const BY_LINK = ["cause", "group"];
  const FACETS = ["repository", "plugin", "kind", "rule", "severity", "grade", "priority", "proposal", ...BY_LINK];
  const FIXED_ORDER = ["critical", "error", "attention", "warning", "info"];
  const root = document.documentElement;
  const collator = new Intl.Collator("en", { numeric: true });
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = (textContent, onclick) => make("button", { type: "button", textContent, onclick });
  const number = (count) => count.toLocaleString("en");
  const target = () => document.getElementById(location.hash.slice(1));
  let lists, finder, choice, openedBySearch = [];

  // An embedded page may have neither storage nor an address of its own.
  function ifAllowed(action) {
    try {
      return action();
    } catch {
      return null;
    }
  }

  function* lineage(element) {
    for (; element; element = element.parentElement) yield element;
  }

  function open(folds) {
    const closed = folds.filter((fold) => !fold.open);
    closed.forEach((fold) => (fold.open = true));
    return closed;
  }

  function close(folds) {
    folds.forEach((fold) => (fold.open = false));
  }

  class List {
    constructor(element) {
      this.element = element;
      this.rows = [...element.children];
      this.matches = this.rows;
      this.limit = this.least = Number(element.dataset.shown);
      this.outerRow = element.parentElement.closest("[data-shown] > *");
      const counter = element.closest("details")?.querySelector(":scope > summary > .count");
      if (counter?.textContent === number(this.rows.length)) this.counter = counter;
      element.addEventListener("sorted", () => {
        this.rows = [...element.children];
        this.matches = this.rows.filter((row) => !row.hidden);
        this.draw();
      });
    }

    keep(matches) {
      const kept = new Set(matches);
      this.matches = matches;
      this.limit = this.least;
      for (const row of this.rows) row.toggleAttribute("hidden", !kept.has(row));
      const sizes = new Set([matches.length, this.rows.length]);
      if (this.counter) this.counter.textContent = [...sizes].map(number).join(" of ");
      this.draw();
    }

    draw() {
      const total = this.matches.length;
      const shown = total <= this.limit + 1 ? total : this.limit;
      const chosen = new Set(lineage(target()));
      this.matches.forEach((row, index) => row.classList.toggle("beyond", index >= shown && !chosen.has(row)));
      if (this.rows.length <= this.least + 1) return;
      if (!this.more) this.addButtons();
      this.more.textContent = `Show ${number(Math.min(total - shown, STEP))} more`;
      this.more.hidden = shown === total;
      this.fewer.hidden = this.limit === this.least;
      this.count.textContent = shown < total ? `${number(shown)} of ${number(total)}` : "";
    }

    addButtons() {
      this.more = button("", () => {
        // The first new row takes the button's place on the screen, and so its focus.
        const next = this.matches[this.limit];
        this.limit += STEP;
        this.draw();
        next.tabIndex = -1;
        next.focus({ preventScroll: true });
      });
      this.fewer = button("Show fewer", () => {
        this.limit = this.least;
        this.draw();
        this.more.focus();
      });
      this.count = make("small");
      const line = make("span", { className: "more" });
      line.append(this.more, this.fewer, this.count);
      (this.element.closest("table") ?? this.element).after(line);
    }
  }

  // Shows one row: the one that the address names, else the first. "Next" stays within the search.
  class Sheets extends List {
    draw() {
      this.current?.classList.remove("current");
      this.current = this.matches.includes(target()) ? target() : this.matches[0];
      this.current?.classList.add("current");
      const link = this.current?.querySelector("[rel=next]");
      const next = this.matches[this.matches.indexOf(this.current) + 1];
      if (link) Object.assign(link, { hidden: !next, hash: next?.id ?? "" });
    }
  }

  const plain = (text) => text.normalize("NFKC").toLowerCase();
  const texts = new WeakMap();

  function textOf(row) {
    if (!texts.has(row)) {
      const { textContent } = row.querySelector("[data-searched]") ?? row;
      // A selector with a combinator would cost Chromium a millisecond a row.
      const link = row.cells?.[0].querySelector("a:not([data-narrow])");
      const path = link && document.getElementById(link.hash.slice(1))?.querySelector(".path")?.textContent;
      texts.set(row, plain([textContent, path, row.dataset.plugin, row.dataset.rule].join(" ")));
    }
    return texts.get(row);
  }

  // With or without its plugin. Such a row is never left behind "Show more" by those that only mention the name.
  function isNamed(row, name) {
    const own = plain(row.querySelector("code")?.textContent ?? "");
    return own === name || own.endsWith(`:${name}`);
  }

  // A choice of severity says nothing about a row that has only a grade, so one chosen facet must apply.
  function matcher() {
    const words = plain(choice.get("q") ?? "").split(/\s+/).filter(Boolean);
    const chosen = FACETS.filter((facet) => choice.has(facet));
    return (row) => {
      const own = chosen.filter((facet) => facet in row.dataset);
      if (chosen.length && !own.length) return false;
      const fits = own.every((facet) => row.dataset[facet].split("\n").includes(choice.get(facet)));
      return fits && words.every((word) => textOf(row).includes(word));
    };
  }

  function narrow() {
    const isNarrowed = ["q", ...FACETS].some((name) => choice.get(name)?.trim());
    const isMatch = matcher();
    const name = plain(choice.get("q") ?? "").trim();
    const around = new Set();
    const answers = [];
    all(".hit").forEach((element) => element.classList.remove("hit"));
    // Inner lists come first, as a row also matches through the rows within it.
    for (const list of lists.toReversed()) {
      const matches = isNarrowed ? list.rows.filter((row) => around.has(row) || isMatch(row)) : list.rows;
      if (isNarrowed && matches.length) for (const element of lineage(list.element)) around.add(element);
      const exact = name ? matches.filter((row) => isNamed(row, name)) : [];
      if (isNarrowed) answers.push(...(matches.length > FEW ? exact.slice(0, FEW) : matches));
      list.keep(matches.length || !list.outerRow ? [...new Set([...exact, ...matches])] : list.rows);
    }
    around.forEach((element) => element.classList.add("hit"));
    root.classList.toggle("narrowed", isNarrowed);
    close(openedBySearch);
    openedBySearch = open([...around, ...answers].filter((element) => element.localName === "details"));
    for (const field of all("[name]", finder)) {
      field.value = choice.get(field.name) ?? "";
      if (BY_LINK.includes(field.name)) field.hidden = !field.value;
    }
    finder.querySelector("button").hidden = !isNarrowed;
    finder.querySelector("output").replaceChildren(...(isNarrowed ? outcome() : []));
  }

  function outcome() {
    const terms = [...choice].map(([name, value]) => ({ q: `“${value}”`, group: value })[name] ?? `${name} ${value}`);
    const links = all("section.hit").map((section) => {
      const own = lists.filter((list) => !list.outerRow && section.contains(list.element));
      const size = (some) => some.reduce((sum, list) => sum + list.matches.length, 0);
      // A line of names repeats the rows of the table beside it.
      const count = size(own.filter((list) => !list.element.matches(".names"))) || size(own);
      const title = section.querySelector("h2").textContent;
      return make("a", { href: `#${section.id}`, textContent: `${title}: ${number(count)}` });
    });
    const lead = links.length ? "Only the rows for" : "No row for";
    return [make("span", { textContent: `${lead} ${terms.join(", ")}.` }), ...links];
  }

  function choose(query, how, hash = location.hash) {
    choice = new URLSearchParams([...new URLSearchParams(query)].filter(([, value]) => value));
    const address = Object.assign(new URL(location.href), { search: choice, hash });
    ifAllowed(() => history[how](null, "", address));
    narrow();
  }

  function reveal(element) {
    if (!element) return;
    lists.filter((list) => list.element.contains(element)).forEach((list) => list.draw());
    open([...lineage(element)].filter((each) => each.localName === "details"));
    if (!element.getClientRects().length) choose("", "replaceState");
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
    element.scrollIntoView();
  }

  function followAddress() {
    const before = choice?.toString();
    choice = new URLSearchParams(location.search);
    if (choice.toString() !== before) narrow();
  }

  function addFinder() {
    finder = document.querySelector("search");
    const rank = (value) => FIXED_ORDER.indexOf(value);
    for (const name of FACETS) {
      const values = new Set(all(`[data-${name}]`).flatMap((row) => row.dataset[name].split("\n")));
      const options = [...values].filter(Boolean).sort((a, b) => rank(a) - rank(b) || collator.compare(a, b));
      const select = make("select", { name, ariaLabel: name, hidden: !options.length });
      select.append(new Option(`Any ${name}`, ""), ...options.map((value) => new Option(value, value)));
      finder.querySelector("button").before(select);
    }
    finder.addEventListener("input", () => {
      choose(all("[name]", finder).map((field) => [field.name, field.value]), "replaceState", "");
      scrollTo(0, 0);
    });
    finder.querySelector("button").onclick = () => {
      choose("", "pushState", "");
      finder.querySelector("input").focus();
    };
    document.addEventListener("click", (event) => {
      const link = event.target.closest("a[data-narrow]");
      if (!link) return;
      event.preventDefault();
      choose(link.dataset.narrow, "pushState", link.hash);
      reveal(document.getElementById(link.hash.slice(1)));
    });
    finder.hidden = false;
  }

  function sort(header) {
    const table = header.closest("table");
    const body = table.tBodies[0];
    const numeric = table.classList.contains(`n${header.cellIndex + 1}`);
    const before = header.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : numeric;
    const keyed = [...body.rows].map((row) => {
      const text = row.cells[header.cellIndex].textContent.trim();
      return { row, text, value: parseFloat(text.replaceAll(",", "")) };
    });
    keyed.sort((a, b) => {
      const unknownLast = numeric && Number.isNaN(a.value) - Number.isNaN(b.value);
      const order = numeric ? a.value - b.value || 0 : collator.compare(a.text, b.text);
      return unknownLast || (descending ? -order : order);
    });
    all("th", table).forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    body.replaceChildren();
    for (const { row } of keyed) body.append(row);
    body.dispatchEvent(new Event("sorted"));
  }

  function addThemeSwitch(toggle) {
    const kept = ifAllowed(() => localStorage.getItem("cchealth-theme"));
    if (kept) root.dataset.theme = kept;
    toggle.hidden = false;
    toggle.onclick = () => {
      root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
      ifAllowed(() => localStorage.setItem("cchealth-theme", root.dataset.theme));
    };
  }

  function start() {
    lists = all("[data-shown]").map((element) => new (element.matches(".sheets") ? Sheets : List)(element));
    for (const table of all(".sortable").filter((each) => each.tBodies[0].rows.length > 1)) {
      all("th", table).forEach((header) => header.replaceChildren(button(header.textContent, () => sort(header))));
    }
    addFinder();
    followAddress();
    root.classList.remove("loading");
    reveal(target());
    addEventListener("popstate", followAddress);
    addEventListener("hashchange", () => reveal(target()));
    addEventListener("beforeprint", () => {
      const opened = open(all("details"));
      addEventListener("afterprint", () => close(opened), { once: true });
    });
  }

  // This runs before the rows arrive, so that thousands of them are never laid out.
  root.classList.add("loading");
  all("button.theme").forEach(addThemeSwitch);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
