// Pages are whole without this. It adds the sliders, the state picker and the certificate look-up.
"use strict";

const TIE = 1e-9;
const YEARS = 5;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const fixed = (value) =>
  (value + TIE).toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

function openLinkedDetails() {
  const target = document.getElementById(location.hash.slice(1));
  const details = target?.closest("details");
  if (details) {
    details.open = true;
    // The keyboard goes on from the votes, not from the link that led here.
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    details.scrollIntoView();
  }
}

function offerWeights(form) {
  const sliders = all("input", form);
  const picker = form.querySelector("select");
  const status = form.querySelector("[role=status]");
  const body = document.querySelector(".measured tbody");
  const rows = [...body.rows].map((element) => ({
    element,
    name: element.querySelector(".name").textContent,
    shares: element.dataset.shares.split(" ").map(Number),
    count: Number(element.dataset.count),
  }));

  function rerank() {
    const total = sliders.reduce((sum, slider) => sum + slider.valueAsNumber, 0);
    if (total === 0) {
      status.textContent = status.dataset.none;
      return;
    }
    const weights = sliders.map((slider) => (100 * slider.valueAsNumber) / total);
    sliders.forEach((slider, index) => {
      const share = `${Number(weights[index].toFixed(1))}%`;
      slider.labels[0].querySelector("[data-share]").textContent = share;
      slider.setAttribute("aria-valuetext", share);
    });
    for (const row of rows) {
      row.score = row.shares.reduce((sum, share, index) => sum + share * weights[index], 0);
    }
    for (const row of rows) {
      row.rank = rows.reduce((rank, other) => rank + (other.score > row.score + TIE ? other.count : 0), 1);
      all(".rank", row.element).forEach((cell) => (cell.textContent = row.rank));
      row.element.querySelector(".score a").textContent = fixed(row.score);
    }
    const own = sliders.some((slider) => Math.abs(slider.valueAsNumber - slider.defaultValue) > TIE);
    const byName = (a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1);
    const ordered = own ? [...rows].sort((a, b) => a.rank - b.rank || byName(a, b)) : rows;
    body.append(...ordered.map((row) => row.element));
    const first = ordered.filter((row) => row.rank === 1).map((row) => row.name);
    status.textContent = own ? status.dataset.own + first.join(" / ") : "";
  }

  function update() {
    rerank();
    for (const cell of picker ? all("[data-kwh]") : []) {
      cell.textContent = `$${fixed((cell.dataset.kwh * picker.value * YEARS) / 100)}`;
    }
  }

  form.hidden = false;
  form.addEventListener("input", update);
  // Both events come before the controls have their values back.
  form.addEventListener("reset", () => setTimeout(update));
  addEventListener("pageshow", () => setTimeout(update));
}

addEventListener("hashchange", openLinkedDetails);
openLinkedDetails();
all("#controls").forEach(offerWeights);
