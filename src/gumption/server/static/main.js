// The shell: it mounts the view that the path names, and runs the theme, the link button and the "/" key.

import { fill } from "./dom.js";
import { failure, loading, toast } from "./states.js";

const main = document.querySelector("main");
const tabs = [...document.querySelectorAll("nav a")];
const tab = tabs.find((each) => each.pathname === location.pathname) ?? tabs[0];
tab.setAttribute("aria-current", "page");
document.title = `${tab.textContent} · Gumption`;

const system = matchMedia("(prefers-color-scheme: dark)");
const themeButton = document.querySelector("#theme");

function applyTheme() {
  const theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  themeButton.textContent = theme === "dark" ? "Light" : "Dark";
  dispatchEvent(new Event("themechange"));
}

themeButton.addEventListener("click", () => {
  localStorage.setItem("theme", themeButton.textContent.toLowerCase());
  applyTheme();
});
system.addEventListener("change", applyTheme);
applyTheme();

document.querySelector("#share").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Link copied");
  } catch {
    toast("Copy the link from the address bar"); // the clipboard needs HTTPS or loopback
  }
});

addEventListener("keydown", (event) => {
  const field = main.querySelector("[data-main-field]");
  if (event.key !== "/" || !field || event.target.matches("input:not([type=range]), textarea")) return;
  event.preventDefault();
  field.focus();
  field.select();
});

try {
  fill(main, loading());
  await (await import(`./views/${tab.dataset.view}.js`)).mount(main);
} catch (error) {
  fill(
    main,
    failure(error, () => location.reload()),
  );
}
