"use strict";
// Everything here is a convenience: without it the page shows every row, in its first order.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  function button(label, onClick) {
    const element = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    element.addEventListener("click", onClick);
    return element;
  }

  function shorten(list) {
    const shown = Number(list.dataset.shown);
    const total = list.children.length;
    if (total <= shown + 1) return;
    let open = false;
    const more = button("", () => {
      open = !open;
      draw();
      if (!open) more.scrollIntoView({ block: "nearest" });
    });
    function draw() {
      [...list.children].forEach((row, index) => (row.hidden = !open && index >= shown));
      more.textContent = open ? "Show fewer" : `Show ${(total - shown).toLocaleString("en")} more`;
      more.setAttribute("aria-expanded", open);
    }
    more.className = "more";
    (list.closest("table") ?? list).after(more);
    list.addEventListener("sorted", draw);
    draw();
  }

  function sort(header) {
    const table = header.closest("table");
    const body = table.tBodies[0];
    const numeric = table.classList.contains(`n${header.cellIndex + 1}`);
    const before = header.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : numeric;
    const collator = new Intl.Collator("en", { numeric: true });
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
    body.append(...keyed.map(({ row }) => row));
    body.dispatchEvent(new Event("sorted"));
  }

  all("[data-shown]").forEach(shorten);
  for (const header of all(".sortable:has(tbody tr + tr) th")) {
    header.replaceChildren(button(header.textContent, () => sort(header)));
  }
  for (const toggle of all("button.theme")) {
    toggle.hidden = false;
    toggle.addEventListener("click", () => {
      const root = document.documentElement;
      root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
    });
  }
})();
