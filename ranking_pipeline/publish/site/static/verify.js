// The certificate look-up. `all` comes from site.js.
"use strict";

function offerLookUp(form) {
  const status = form.querySelector("[role=status]");
  const plain = (number) => number.normalize("NFKC").toUpperCase().replace(/[^0-9A-Z]|RP/g, "");
  form.hidden = false;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = plain(form.querySelector("input").value);
    const link = all("[data-number]").find((each) => plain(each.textContent) === typed);
    if (link) link.click();
    else status.textContent = status.dataset.none;
  });
}

all("#verify").forEach(offerLookUp);
