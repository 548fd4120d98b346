const PAGE = 15;
const form = document.getElementById("filters");
const more = document.getElementById("more");
const errors = [...document.querySelectorAll("#error-list li")];
let limit = PAGE;

function update() {
  const { text, ...wanted } = Object.fromEntries(new FormData(form));
  let matching = 0;
  for (const error of errors) {
    const fits =
      Object.entries(wanted).every(([key, value]) => !value || error.dataset[key] === value) &&
      error.querySelector(".sample").textContent.toLowerCase().includes(text.trim().toLowerCase());
    error.hidden = !fits || ++matching > limit;
  }
  document.getElementById("matching").textContent = matching;
  more.hidden = matching <= limit;
}

form.addEventListener("input", () => { limit = PAGE; update(); });
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => { limit += 4 * PAGE; update(); });
// After Back, the browser fills the form in again once this script has run, and sends no input event.
addEventListener("pageshow", update);
update();
