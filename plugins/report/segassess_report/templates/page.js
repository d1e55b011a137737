// Sorts the tables and enlarges the pictures. The page can be read without it.
// Users' names reach the document only as text, never as markup.
"use strict";

// ---- Tables

/** The number that a cell starts with, or NaN. "<0.001" comes just below 0.001, and "2–4" after "2–3". */
function numberIn(text) {
  const plain = text.replaceAll("−", "-").replace(/,(?=\d{3})/g, "");
  const found = plain.match(/^([<>≈]?)\s*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)/);
  if (!found) return NaN;
  const value = Number(found[2]);
  return value + Math.abs(value) * 1e-9 * ({ "<": -1, ">": 1 }[found[1]] ?? 0);
}

const alphabet = new Intl.Collator("en", { numeric: true });

/** Cells without a value come last in either direction. */
function sortedRows(rows, column, asText, sign) {
  const texts = rows.map((row) => row.cells[column]?.textContent.trim() ?? "");
  const numeric = asText
    ? texts.every((text) => /^[-−+]?[\d.,]+$/.test(text))
    : texts.some((text) => !isNaN(numberIn(text)));
  const entries = rows.map((row, index) => {
    const text = texts[index], value = numeric ? numberIn(text) : 0;
    return { row, text, value, lacking: isNaN(value) || text === "" || text === "–" };
  });
  entries.sort((a, b) => a.lacking - b.lacking || sign * (a.value - b.value || alphabet.compare(a.text, b.text)));
  return entries.map((entry) => entry.row);
}

/** A header sorts one way, then the other, and then restores the page's order. Numbers start with the largest. */
function makeSortable(table) {
  const rows = [...table.tBodies[0].rows], headers = [...table.tHead.rows[0].cells];
  if (rows.length < 2) return;
  headers.forEach((header, column) => {
    if (!header.textContent.trim() || !rows.some((row) => row.cells[column]?.textContent.trim())) return;
    const asText = header.classList.contains("text");
    const orders = asText ? ["ascending", "descending"] : ["descending", "ascending"];
    const button = document.createElement("button");
    button.title = "Sort by this column";
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const order = orders[orders.indexOf(header.getAttribute("aria-sort")) + 1];
      for (const other of headers) other.removeAttribute("aria-sort");
      if (order) header.setAttribute("aria-sort", order);
      table.tBodies[0].append(...(order ? sortedRows(rows, column, asText, order === "ascending" ? 1 : -1) : rows));
    });
  });
}

document.querySelectorAll(".table table").forEach(makeSortable);

// Not every browser lets a style sheet unfold these.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});

// ---- Outlines, drawn from the objects' own pixels so that they stay thin at any zoom

const data = JSON.parse(document.getElementById("viewer-data").textContent);
const MATCHED = 0, LINE = 2, DOT = 4, DIMMING = 0.28;
const WHITE = [255, 255, 255], BLACK = [0, 0, 0];
const COLOURS = data.colours.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
const tint = (outcome) => (outcome === MATCHED ? 30 : 80);
// The opacity of an object's pixel, from 0 to 255. `dot` alternates along a line.
const STYLES = {
  dotted: (outcome, edge, dot) => (edge && dot && outcome !== MATCHED ? 255 : tint(outcome)),
  solid: (outcome, edge) => (edge ? 255 : 0),
  filled: (outcome, edge) => (edge ? 255 : tint(outcome)),
  region: (outcome, edge) => (edge ? 255 : 0),
};

function unpacked(part) {
  const bytes = Uint8Array.from(atob(data.parts[part]), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** A layer has an object's number for each pixel, and an outcome and a text for each number. 0 is no object. */
async function loadLayer([style, runs, notes]) {
  const { width, height, objects, lengths } = await unpacked(runs);
  const pixels = new Uint32Array(width * height);
  let start = 0;
  objects.forEach((object, run) => pixels.fill(object, start, (start += lengths[run])));
  return { style, width, height, pixels, ...(await unpacked(notes)) };
}

/** For each of `count` screen pixels and LINE more at either end, the nearest of the layer's `size` along one axis. */
function lookUp(count, start, length, size) {
  const nearest = (_, at) => clamp(Math.floor(((at - LINE + 0.5 - start) / length) * size), 0, size - 1);
  return Int32Array.from({ length: count + 2 * LINE }, nearest);
}

function paintLayer({ data: bytes, width, height }, layer, box) {
  const { pixels, outcomes } = layer, opacityOf = STYLES[layer.style], isRegion = layer.style === "region";
  const columns = lookUp(width, box.x, box.width, layer.width);
  const rows = lookUp(height, box.y, box.height, layer.height).map((row) => row * layer.width);
  const [left, right] = [box.x, box.x + box.width].map((x) => clamp(Math.round(x), 0, width));
  const [top, bottom] = [box.y, box.y + box.height].map((y) => clamp(Math.round(y), 0, height));
  for (let y = top; y < bottom; y++) {
    const row = rows[y + LINE];
    for (let x = left; x < right; x++) {
      const column = columns[x + LINE], object = pixels[row + column];
      if (!object) continue;
      let edge = false;
      for (let step = 0; step <= 2 * LINE && !edge; step++)
        edge = pixels[row + columns[x + step]] !== object || pixels[rows[y + step] + column] !== object;
      const dot = (Math.floor(x / DOT) + Math.floor(y / DOT)) % 2 === 0;
      const opacity = opacityOf(outcomes[object], edge, dot);
      if (!opacity) continue;
      const colour = isRegion ? (dot ? WHITE : BLACK) : COLOURS[outcomes[object]], at = 4 * (y * width + x);
      for (let channel = 0; channel < 3; channel++) bytes[at + channel] = colour[channel];
      bytes[at + 3] = opacity;
    }
  }
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

// ---- The viewer

const part = (name) => document.getElementById("viewer-" + name);
const viewer = document.getElementById("viewer"), stage = part("stage"), methods = part("method");
const LARGEST_PIXEL = 48, LONGEST_BAR = 0.3, ZOOM_STEP = 1.5, PAN_STEP = 60, TAP_SLACK = 6;
// While it is open: the picture, the zoom (1 fits it), and its point in the stage's middle, as shares of its sides.
let view = null;

async function openViewer(frame) {
  const image = new Image(), scene = data.scenes[frame.dataset.scene];
  image.src = getComputedStyle(frame).backgroundImage.match(/data:[^"')]+/)[0];
  await image.decode();
  view = { frame, scene, image, zoom: 1, x: 0.5, y: 0.5, layers: [], pointed: null };
  // Where the page had no room for a mask's objects, its small overlay has to do.
  const frames = scene ? [...document.querySelectorAll(`.frame[data-scene="${frame.dataset.scene}"]`)] : [frame];
  view.overlays = new Map(frames.map((each) => [each.dataset.drawing ?? "", each.querySelector("img")]));
  const offered = (scene?.drawings ?? []).map((drawing, index) => new Option(drawing.method, index));
  methods.replaceChildren(...offered.filter(({ value }) => scene.drawings[value].layers || view.overlays.has(value)));
  methods.value = frame.dataset.drawing;
  for (const control of part("methods").children) control.disabled = methods.length < 2;
  part("name").textContent = scene?.name ?? frame.parentNode.querySelector("strong").textContent;
  part("hide").ariaPressed = "false";
  const keys = [...frame.closest("section").querySelectorAll(".key")];
  const key = keys.findLast((each) => each.compareDocumentPosition(frame) & Node.DOCUMENT_POSITION_FOLLOWING);
  part("key").replaceChildren(key?.cloneNode(true) ?? "");
  viewer.showModal();
  draw();
  await showMethod();
}

async function showMethod() {
  const shown = view, chosen = methods.value, drawing = view.scene?.drawings[chosen];
  viewer.ariaBusy = "true";
  const layers = await Promise.all((drawing?.layers ?? []).map(loadLayer));
  if (view !== shown || methods.value !== chosen) return; // the reader has moved on
  view.layers = layers;
  view.overlay = layers.length ? null : view.overlays.get(chosen);
  part("caption").textContent = [drawing?.caption, view.scene?.place].filter(Boolean).join("; ");
  const pointing = layers.length ? " Point at or tap an object." : "";
  part("note").dataset.hint = "Scroll or pinch to zoom, drag to move." + pointing;
  describe(view.pointed);
  draw();
  viewer.ariaBusy = "false";
}

function stepMethod(step) {
  if (methods.length < 2) return;
  methods.selectedIndex = (methods.selectedIndex + step + methods.length) % methods.length;
  showMethod();
}

/** Where the whole picture lies on the stage. */
function pictureBox() {
  const { image, zoom } = view, { clientWidth, clientHeight } = stage;
  const scale = zoom * Math.min(clientWidth / image.width, clientHeight / image.height);
  const width = scale * image.width, height = scale * image.height;
  return { x: clientWidth / 2 - view.x * width, y: clientHeight / 2 - view.y * height, width, height };
}

/** A point of the stage, as shares of the picture's sides. */
function inPicture({ x, y }) {
  const box = pictureBox();
  return { x: (x - box.x) / box.width, y: (y - box.y) / box.height };
}

function middle() {
  return { x: stage.clientWidth / 2, y: stage.clientHeight / 2 };
}

/** Zooms by `factor`, and brings what lay at the stage's point `from` to `to`. */
function move(factor, from = middle(), to = from) {
  const held = inPicture(from), fitted = pictureBox().width / view.zoom;
  const columns = view.layers[0]?.width ?? view.image.width;
  view.zoom = clamp(view.zoom * factor, 1, Math.max((LARGEST_PIXEL * columns) / fitted, 2));
  const { width, height } = pictureBox(), centre = middle();
  // Any point can come to the middle, where the keyboard points, unless the picture is shown whole.
  const reach = Math.min(view.zoom - 1, 0.5);
  view.x = clamp(held.x + (centre.x - to.x) / width, 0.5 - reach, 0.5 + reach);
  view.y = clamp(held.y + (centre.y - to.y) / height, 0.5 - reach, 0.5 + reach);
  view.frameRequest ||= requestAnimationFrame(draw);
}

function draw() {
  if (!viewer.open) return;
  cancelAnimationFrame(view.frameRequest);
  view.frameRequest = 0;
  const box = pictureBox(), place = [box.x, box.y, box.width, box.height];
  const backdrop = cleared(part("image"), devicePixelRatio), outlines = cleared(part("outlines"), 1);
  backdrop.imageSmoothingEnabled = box.width < 2 * view.image.width; // enlarged, pixels are squares as in the masks
  backdrop.drawImage(view.image, ...place);
  drawScaleBar(box);
  if (part("hide").ariaPressed === "true") return;
  backdrop.fillStyle = `rgb(0 0 0 / ${DIMMING})`;
  backdrop.fillRect(...place);
  const painted = outlines.createImageData(outlines.canvas.width, outlines.canvas.height);
  for (const layer of view.layers) paintLayer(painted, layer, box);
  outlines.putImageData(painted, 0, 0);
  if (view.overlay) outlines.drawImage(view.overlay, ...place);
}

function cleared(canvas, density) {
  canvas.width = Math.max(stage.clientWidth * density, 1);
  canvas.height = Math.max(stage.clientHeight * density, 1);
  const context = canvas.getContext("2d");
  context.scale(density, density);
  return context;
}

function drawScaleBar(box) {
  const bar = part("scale");
  bar.hidden = !view.scene;
  if (bar.hidden) return;
  const { width, unit } = view.scene.scale, perPixel = width / box.width;
  const longest = LONGEST_BAR * Math.min(box.width, stage.clientWidth) * perPixel;
  const power = 10 ** Math.floor(Math.log10(longest));
  const length = power * ([5, 2].find((step) => step * power <= longest) ?? 1);
  bar.style.width = `${length / perPixel}px`;
  bar.textContent = `${length.toLocaleString("en", { maximumSignificantDigits: 1 })} ${unit}`;
}

/** Says what lies at a point of the picture, and goes on doing so when the method changes. */
function describe(point) {
  view.pointed = point;
  const inside = point && [point.x, point.y].every((share) => share >= 0 && share < 1);
  const texts = (inside ? view.layers : []).map(({ pixels, width, height, texts }) => {
    return texts[pixels[Math.floor(point.y * height) * width + Math.floor(point.x * width)]];
  });
  const note = [...new Set(texts)].filter(Boolean).join("\n");
  if (part("note").textContent !== note) part("note").textContent = note;
}

function toggleOutlines() {
  part("hide").ariaPressed = String(part("hide").ariaPressed !== "true");
  draw();
}

// ---- Pointers and keys

const pressed = new Map(); // by pointer, where it is
let travelled = 0;

function onStage(event) {
  const { left, top } = stage.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** The middle of one or two fingers, and how far apart they are. */
function grip() {
  const [a, b = a] = pressed.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, span: Math.hypot(a.x - b.x, a.y - b.y) };
}

stage.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  travelled = pressed.size ? Infinity : 0;
  pressed.set(event.pointerId, onStage(event));
  stage.setPointerCapture(event.pointerId);
});
stage.addEventListener("pointermove", (event) => {
  if (!pressed.has(event.pointerId)) return describe(inPicture(onStage(event)));
  const before = grip();
  pressed.set(event.pointerId, onStage(event));
  const after = grip();
  travelled += Math.hypot(after.x - before.x, after.y - before.y);
  move(before.span && after.span ? after.span / before.span : 1, before, after);
});
stage.addEventListener("pointerup", (event) => {
  if (pressed.delete(event.pointerId) && travelled < TAP_SLACK) describe(inPicture(onStage(event)));
});
stage.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
stage.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1); // or else it counts lines
    move(2 ** (-pixels / (event.ctrlKey ? 70 : 250)), onStage(event)); // a touchpad's pinch comes with ctrlKey
  },
  { passive: false },
);

const pan = (right, down) => move(1, { x: right * PAN_STEP, y: down * PAN_STEP }, { x: 0, y: 0 });
const BUTTONS = {
  close: () => viewer.close(),
  previous: () => stepMethod(-1),
  next: () => stepMethod(1),
  hide: toggleOutlines,
  in: () => move(ZOOM_STEP),
  out: () => move(1 / ZOOM_STEP),
  fit: () => move(0),
};
const KEYS = { p: "previous", n: "next", h: "hide", "+": "in", "=": "in", "-": "out", 0: "fit" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

for (const [name, action] of Object.entries(BUTTONS)) part(name).addEventListener("click", action);
methods.addEventListener("change", showMethod);
viewer.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === methods) return;
  if (event.key in ARROWS) pan(...ARROWS[event.key]);
  else if (event.key.toLowerCase() in KEYS) BUTTONS[KEYS[event.key.toLowerCase()]]();
  else if (event.key === "Enter" && event.target === stage) describe(inPicture(middle()));
  else return;
  event.preventDefault();
});
viewer.addEventListener("close", () => {
  pressed.clear();
  view.frame.focus({ preventScroll: true });
});
new ResizeObserver(draw).observe(stage);

for (const frame of document.querySelectorAll(".frame")) {
  frame.setAttribute("role", "button");
  frame.ariaLabel = "Enlarge " + frame.parentNode.querySelector("strong").textContent;
  frame.tabIndex = 0;
  frame.addEventListener("click", () => openViewer(frame));
  frame.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    openViewer(frame);
  });
}
