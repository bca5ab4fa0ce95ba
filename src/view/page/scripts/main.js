// Shows the view that the address names, and handles keys and pointing.
import { html } from "./dom.js";
import { place, runs } from "./data.js";
import { overview } from "./overview.js";
import { lightUp } from "./panels.js";
import { itemView } from "./item.js";

let shownPlace = {};
let listScroll = 0;

function render() {
  // The overview needs only the index, so it is shown while the browser still reads the items, which come last.
  if (document.readyState === "loading" && (runs.length === 0 || place().item !== undefined)) {
    document.addEventListener("DOMContentLoaded", render);
    return;
  }
  const [before, now] = [shownPlace, place()];
  shownPlace = now;
  if (before.item === undefined) listScroll = scrollY;
  const isOverview = runs.length > 0 && now.item === undefined;
  const canvasScroll = document.querySelector(".canvas")?.scrollLeft ?? 0;
  document.querySelector("main").replaceWith(html("main", {}, isOverview ? overview() : itemView()));

  if (before.item !== now.item) scrollTo(0, isOverview ? listScroll : 0);
  else if (!isOverview) document.querySelector(".canvas")?.scrollTo(canvasScroll, 0);
  else if (now.code && before.code !== now.code) document.querySelector(".controls").scrollIntoView();
}

function followKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.matches("input, select")) return;
  const search = event.key === "/" && document.querySelector("input[type=search]");
  const target = [...document.querySelectorAll("a[data-key][href]")].find(({ dataset }) => dataset.key === event.key);
  if (search) search.focus();
  else if (target) target.click();
  else return;
  event.preventDefault();
}

addEventListener("hashchange", render);
document.addEventListener("keydown", followKey);
document.addEventListener("pointerover", (event) => lightUp(event.target));
document.addEventListener("focusin", (event) => lightUp(event.target));
render();
