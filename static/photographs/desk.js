// The picture, its marks and its tools: this joins the parts that every marking page has.

import { Guide } from "./guide.js";
import { History } from "./history.js";
import { followKeyboard } from "./keyboard.js";
import { Loupe } from "./loupe.js";
import { toMarking } from "./marks.js";
import { Overlay } from "./overlay.js";
import { followPointer } from "./pointer.js";
import { assist, doubts, isUnconfirmed, take } from "./proposal.js";
import { guard } from "./sending.js";
import { followSource } from "./source.js";
import { followTracing } from "./tracing.js";
import { Viewport } from "./viewport.js";

const find = (selector) => document.querySelector(selector);

/** Calls `onPicture(isNew)` once a picture is on show, `onFailure()` if the stored one cannot be, and
 * `clear()` before another replaces it. `unstored()` gives the picture on show, if the server has to be sent it. */
export function openDesk(form, firstMarks, { onPicture, onFailure, clear = () => {}, unstored = () => null }) {
  const [stage, field] = [find("#stage"), form.elements.landmarks];
  const history = new History(firstMarks);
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
    onPicture(Boolean(image));
  }

  function hideMarks(hidden) {
    find("#bare").ariaPressed = stage.classList.toggle("bare", hidden);
  }

  history.addEventListener("change", () => {
    const marking = !isUnconfirmed(history.marks) && toMarking(history.marks);
    field.value = marking ? JSON.stringify(marking) : "";
    field.dispatchEvent(new Event("input", { bubbles: true })); // Asks the server for any preview.
    find("#undo").disabled = !history.canUndo;
    find("#redo").disabled = !history.canRedo;
    hideMarks(false);
    viewport.turnTo(history.marks.tilt_degrees ?? 0);
    guide.show();
    showDoubts(history.marks);
    draw();
  });
  viewport.addEventListener("change", () => {
    const [x, y] = viewport.toScreen([0, 0]);
    stage.querySelector("img").style.transform = `translate(${x}px, ${y}px) rotate(${viewport.degrees}deg) scale(${viewport.scale})`;
    draw();
  });

  const tools = {
    undo: () => history.undo(),
    redo: () => history.redo(),
    "zoom-in": () => viewport.zoomBy(1.5),
    "zoom-out": () => viewport.zoomBy(1 / 1.5),
    fit: () => viewport.fit(),
    bare: () => hideMarks(!stage.classList.contains("bare")),
  };
  for (const [id, act] of Object.entries(tools)) find(`#${id}`).addEventListener("click", act);

  followPointer(parts);
  if (stage.dataset.trace) followTracing(form, stage.dataset.trace, history, unstored);
  guard(form, () => history.canUndo || Boolean(unstored()));
  // htmx starts listening only once the document is ready.
  addEventListener("DOMContentLoaded", () => {
    followSource({ ...parts, form, clear, onFailure }, showPicture);
  });

  /** Draw the server's captions and regions beside the marks. */
  function annotate(latest) {
    answer = latest;
    draw();
  }
  return { history, guide, viewport, annotate, showPicture };
}

function startProposal(marks) {
  const ready = JSON.parse(find("#proposal").textContent);
  assist(marks);
  if (ready) take(marks, ready);
}

function showDoubts(marks) {
  const sentences = doubts(marks).map(({ sentence }) => sentence).join(" ");
  if (find("#doubts").textContent !== sentences) find("#doubts").textContent = sentences;
}
