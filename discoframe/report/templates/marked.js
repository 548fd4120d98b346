for (const root of document.querySelectorAll(".discoframe:not([data-ready])")) {
  root.dataset.ready = "";
  const one = (selector) => root.querySelector(selector);
  const all = (selector, inside = root) => [...inside.querySelectorAll(selector)];
  const boxes = all(".key input"), least = one(".least input"), matching = one(".matching input");
  const passages = all(".passage"), articles = all("article"), listed = all("nav li");
  const relations = all(".note").map((note) => ({
    note, marks: [], kind: note.dataset.k, score: +note.dataset.s, shown: true,
    passage: note.parentNode.parentNode, article: note.parentNode.parentNode.parentNode,
  }));
  for (const mark of all("mark")) relations[mark.dataset.n].marks.push(mark);

  // A relation's spans lie in its own passage, or in those that run on from it.
  const spans = (passage, name) => {
    const found = all(`[data-in~="${name}"]`, passage);
    for (const way of ["previousElementSibling", "nextElementSibling"]) {
      for (let next = passage[way], left = 40; next && left--; next = next[way]) {
        found.push(...all(`[data-in~="${name}"]`, next));
      }
    }
    return found;
  };
  let pointed, lit = [];
  const point = ({ target }) => {
    const number = (target.closest("[data-n]") ?? document.activeElement.closest(".note"))?.dataset.n;
    if (number === pointed) return;
    for (const [element, names] of lit) element.classList.remove(...names);
    [pointed, lit] = [number, []];
    if (!relations[number]) return;
    const { note, marks, passage } = relations[number];
    lit = [note, ...marks].map((element) => [element, ["on"]]);
    for (const row of all(".l, .r", note)) {
      const [side, role] = row.classList;
      lit.push(...spans(passage, side + number).map((element) => [element, ["lit", role]]));
    }
    for (const [element, names] of lit) element.classList.add(...names);
  };
  root.addEventListener("mouseover", point);
  root.addEventListener("focusin", point);

  // Everything follows from the controls as they stand, so it is also right when the browser has restored them.
  const filter = () => {
    if (!least) return;
    const kinds = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
    const lowest = +least.value, counts = new Map();
    let total = 0;
    for (const relation of relations) {
      const shown = kinds.has(relation.kind) && relation.score >= lowest;
      if (shown !== relation.shown) for (const each of [relation.note, ...relation.marks]) each.classList.toggle("off", !shown);
      relation.shown = shown;
      total += shown;
      if (shown) for (const each of [relation.passage, relation.article]) counts.set(each, (counts.get(each) ?? 0) + 1);
    }
    if (matching?.checked) {
      for (const each of [...passages, ...articles]) each.classList.toggle("bare", !counts.has(each));
    }
    root.classList.toggle("narrowed", Boolean(matching?.checked));
    listed.forEach((item, number) => {
      const count = counts.get(articles[number]) ?? 0, text = count.toLocaleString("en");
      if (item.lastChild.textContent !== text) item.lastChild.textContent = text;
      item.classList.toggle("bare", !count);
    });
    const whole = `${relations.length.toLocaleString("en")} relation${relations.length === 1 ? "" : "s"}`;
    one(".count").textContent = total === relations.length ? whole : `${total.toLocaleString("en")} of ${whole} shown`;
    one(".least b").textContent = lowest.toFixed(2);
  };
  const download = () => {
    const [header, ...rows] = JSON.parse(one("#rows").textContent);
    const table = new Blob(["\ufeff", header, ...rows.filter((_, number) => relations[number].shown)], { type: "text/csv" });
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(table), download: "relations.csv" }).click();
  };
  root.addEventListener("input", filter);
  root.addEventListener("click", ({ target }) => {
    if (target.matches(".download")) download();
    if (!target.matches(".only, .all")) return;
    for (const box of boxes) box.checked = target.matches(".all") || box.value === target.value;
    if (target.matches(".all")) least.value = least.min;
    if (target.matches(".all") && matching) matching.checked = false;
    filter();
  });
  // After Back, a browser restores the controls around this event, and sends none of their own.
  addEventListener("pageshow", () => { filter(); setTimeout(filter); });
}
