// The node drawing, with its key and its zoom.
import { html } from "./dom.js";
import { storedText } from "./data.js";

/** A drawing is fitted to its panel down to this scale. Below it labels cannot be read, so it scrolls instead. */
const LEAST_FITTED = 0.85;
const ZOOM_STEP = 1.25;
const ZOOM_RANGE = [0.1, 3];

/** The scale that the reader chose, which lasts through an item's rounds. */
let zoom = null;

export function forgetZoom() {
  zoom = null;
}

function drawingKey(drawing) {
  const entries = [
    [".edge:not(.derived, .mention, .supposed)", "stated"],
    [".derived", "derived"],
    [".supposed", "supposed"],
    [".mention", "mention", "named by a rule"],
    [".conflict", "conflict", "✕ conflict"],
    [".group", "group"],
  ];
  const present = entries.filter(([selector]) => drawing.querySelector(selector));
  return html("p.legend", {}, present.map(([, name, title]) => html(`span.key.key-${name}`, {}, title ?? name)));
}

function parsedDrawing({ drawing }) {
  return new DOMParser().parseFromString(storedText(drawing), "image/svg+xml").documentElement;
}

export function drawingSize(round) {
  const { width, height } = parsedDrawing(round).viewBox.baseVal;
  return { width, height };
}

/** Whether a drawing is too wide for half of the window, and low enough to stand above the text. */
export function isBanner({ width, height }) {
  return LEAST_FITTED * width > 0.47 * innerWidth && height < 0.7 * innerHeight;
}

export function drawingFigure(round) {
  if (round.drawing === null) return { figure: html("p.quiet", {}, "This round has nothing to draw.") };
  const drawing = parsedDrawing(round);
  drawing.setAttribute("aria-label", "The graph's things, edges and rules");
  const width = Number(drawing.getAttribute("width"));
  const canvas = html("div.scroll.canvas", { id: "canvas", tabindex: 0 }, drawing);
  const resize = () => {
    drawing.style.width = zoom === null ? `clamp(${LEAST_FITTED * width}px, 100%, ${width}px)` : `${zoom * width}px`;
  };
  const zoomButton = (id, title, label, scale) => {
    const onclick = () => {
      const centre = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
      zoom = Math.min(Math.max(scale(drawing.getBoundingClientRect().width / width), ZOOM_RANGE[0]), ZOOM_RANGE[1]);
      resize();
      canvas.scrollLeft = centre * canvas.scrollWidth - canvas.clientWidth / 2;
    };
    return html("button.button", { id, onclick, "aria-label": label }, title);
  };
  resize();
  const controls = [
    zoomButton("zoom-out", "−", "Zoom out", (scale) => scale / ZOOM_STEP),
    zoomButton("zoom-in", "+", "Zoom in", (scale) => scale * ZOOM_STEP),
    zoomButton("zoom-fit", "Fit", "Fit the whole drawing", () => canvas.clientWidth / width),
  ];
  return { controls, figure: [canvas, drawingKey(drawing), round.drawingNote && html("p.quiet", {}, round.drawingNote)] };
}
