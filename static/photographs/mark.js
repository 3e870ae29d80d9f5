// The marking page: this joins its parts.

import { Guide } from "./guide.js";
import { History } from "./history.js";
import { followKeyboard } from "./keyboard.js";
import { Loupe } from "./loupe.js";
import { fromMarking, toMarking } from "./marks.js";
import { Overlay } from "./overlay.js";
import { followPointer } from "./pointer.js";
import { followPreview } from "./preview.js";
import { guard, notice } from "./sending.js";
import { followSource } from "./source.js";
import { Viewport } from "./viewport.js";

const find = (selector) => document.querySelector(selector);
const [form, stage, field] = ["#marking", "#stage", "[name=landmarks]"].map(find);

const history = new History(fromMarking(JSON.parse(field.value || "null")));
const viewport = new Viewport(stage);
const overlay = new Overlay(stage.querySelector("svg"), viewport);
const guide = new Guide(find(".guide"), history, stage);
const loupe = new Loupe(stage.querySelector("canvas"), viewport);
const parts = { stage, viewport, history, guide, overlay, loupe };
const keyboard = followKeyboard(parts);
let captions = {};

const draw = () => overlay.draw(history.marks, captions);

function showPicture(image, size, marks) {
  if (image) {
    URL.revokeObjectURL(stage.querySelector("img").src);
    stage.querySelector("img").replaceWith(Object.assign(image, { alt: "", draggable: false }));
  }
  form.hidden = false;
  viewport.fit(size);
  guide.restart({ finished: Boolean(toMarking(marks)) });
  history.restart(marks);
  keyboard.aim();
  if (image) form.scrollIntoView();
}

/** Another picture may be of another woman. A correction goes back to what is stored. */
function clear() {
  form.reset();
  field.value = ""; // A reset spares hidden fields.
  find("#problems").replaceChildren();
  forgetPreview();
}

function hideMarks(hidden) {
  find("#bare").ariaPressed = stage.classList.toggle("bare", hidden);
}

history.addEventListener("change", () => {
  const marking = toMarking(history.marks);
  field.value = marking ? JSON.stringify(marking) : "";
  field.dispatchEvent(new Event("input", { bubbles: true })); // Asks the server for the measures.
  find("#undo").disabled = !history.canUndo;
  find("#redo").disabled = !history.canRedo;
  hideMarks(false);
  guide.show();
  draw();
});
viewport.addEventListener("change", () => {
  const [x, y] = viewport.toScreen([0, 0]);
  stage.querySelector("img").style.transform = `translate(${x}px, ${y}px) scale(${viewport.scale})`;
  draw();
});

const TOOLS = {
  undo: () => history.undo(),
  redo: () => history.redo(),
  "zoom-in": () => viewport.zoomBy(1.5),
  "zoom-out": () => viewport.zoomBy(1 / 1.5),
  fit: () => viewport.fit(),
  bare: () => hideMarks(!stage.classList.contains("bare")),
  finish() {
    find("#details").scrollIntoView();
    find("#details :is(input, textarea)").focus({ preventScroll: true });
  },
};
for (const [id, act] of Object.entries(TOOLS)) find(`#${id}`).addEventListener("click", act);

followPointer(parts);
const forgetPreview = followPreview(form, (answer) => {
  captions = answer;
  draw();
});
guard(form, () => history.canUndo);
// htmx starts listening only once the document is ready.
addEventListener("DOMContentLoaded", () => {
  followSource({ ...parts, form, clear, warn: (text) => form.before(notice(text)) }, showPicture);
});
