// The marking page: this joins its parts.

import { Guide } from "./guide.js";
import { History } from "./history.js";
import { followKeyboard } from "./keyboard.js";
import { Loupe } from "./loupe.js";
import { fromMarking, toMarking } from "./marks.js";
import { Overlay } from "./overlay.js";
import { followPointer } from "./pointer.js";
import { followPreview } from "./preview.js";
import { assist, doubts, isUnconfirmed, take } from "./proposal.js";
import { guard, notice } from "./sending.js";
import { followSource } from "./source.js";
import { followTracing } from "./tracing.js";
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
let answer = { captions: {}, regions: {} };

const draw = () => overlay.draw(history.marks, answer);

function showPicture(image, size, marks) {
  if (image) {
    URL.revokeObjectURL(stage.querySelector("img").src);
    stage.querySelector("img").replaceWith(Object.assign(image, { alt: "", draggable: false }));
  }
  if (stage.dataset.trace) startProposal(marks);
  form.hidden = false;
  viewport.fit(size);
  guide.restart({ finished: Boolean(toMarking(marks)) });
  history.restart(marks);
  keyboard.aim();
  if (image) form.scrollIntoView();
}

function startProposal(marks) {
  const ready = JSON.parse(find("#proposal").textContent);
  assist(marks);
  if (ready) take(marks, ready);
}

function showDoubts() {
  const sentences = doubts(history.marks).map(({ sentence }) => sentence).join(" ");
  if (find("#doubts").textContent !== sentences) find("#doubts").textContent = sentences;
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
  const marking = !isUnconfirmed(history.marks) && toMarking(history.marks);
  field.value = marking ? JSON.stringify(marking) : "";
  field.dispatchEvent(new Event("input", { bubbles: true })); // Asks the server for the measures.
  find("#undo").disabled = !history.canUndo;
  find("#redo").disabled = !history.canRedo;
  hideMarks(false);
  viewport.turnTo(history.marks.tilt_degrees ?? 0);
  guide.show();
  showDoubts();
  draw();
});
viewport.addEventListener("change", () => {
  const [x, y] = viewport.toScreen([0, 0]);
  stage.querySelector("img").style.transform = `translate(${x}px, ${y}px) rotate(${viewport.degrees}deg) scale(${viewport.scale})`;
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
if (stage.dataset.trace) followTracing(form, stage.dataset.trace, history);
const forgetPreview = followPreview(form, (latest) => {
  answer = latest;
  draw();
});
guard(form, () => history.canUndo);
// htmx starts listening only once the document is ready.
addEventListener("DOMContentLoaded", () => {
  followSource({ ...parts, form, clear, warn: (text) => form.before(notice(text)) }, showPicture);
});
