// Shows the view that the address names, and handles keys and pointing.
import { html } from "./dom.js";
import { place, runs, validation, verification } from "./data.js";
import { overview } from "./overview.js";
import { lightUp } from "./pointing.js";
import { forgetZoom } from "./drawing.js";
import { itemView } from "./item.js";
import { validationView } from "./validation.js";
import { verificationView } from "./verification.js";

/** The view of a page that has no items. */
const soleView = (validation && validationView) ?? (verification && verificationView);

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
  const isOverview = soleView !== undefined || (runs.length > 0 && now.item === undefined);
  const canvasScroll = document.querySelector(".canvas")?.scrollLeft;
  const focused = document.activeElement === document.body ? null : document.activeElement;
  if (before.item !== now.item) forgetZoom();
  document.querySelector("main").replaceWith(html("main", {}, isOverview ? (soleView ?? overview)() : itemView()));

  if (focused) refocus(focused.id, before.item === now.item);
  scrollCanvas(before.item === now.item ? canvasScroll : undefined);
  if (before.item !== now.item) scrollTo(0, isOverview ? listScroll : 0);
  else if (isOverview && now.code) document.querySelector(".controls")?.scrollIntoView();
}

/** Gives the focus to what replaced the element that had it. Within an item, the round's step is the last resort. */
function refocus(id, isSameItem) {
  const heir = document.getElementById(id) ?? (isSameItem ? document.querySelector("[aria-label=Rounds] [aria-current]") : null);
  heir?.focus({ preventScroll: true });
}

/** A drawing that is wider than its panel stays where it was, or else opens at its middle. */
function scrollCanvas(left) {
  const canvas = document.querySelector(".canvas");
  canvas?.scrollTo(left ?? (canvas.scrollWidth - canvas.clientWidth) / 2, 0);
}

function followKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.matches("input, select")) return;
  if (event.target.matches(".canvas") && event.key.startsWith("Arrow")) return;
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
