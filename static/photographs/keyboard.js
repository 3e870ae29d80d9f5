// The keyboard: the arrows move the focused point, or else a cross that Enter marks.

import { move, position } from "./marks.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

export function followKeyboard({ stage, viewport, history, guide, overlay }) {
  let cross = [0, 0];
  const focusedId = () => document.activeElement.dataset.id;
  const subject = () => position(history.marks, focusedId()) ?? cross;
  const drawCross = () => overlay.drawCross(cross);

  /** Start the cross near where the next point is likely to be. */
  function aim() {
    const { at = [50, 50] } = guide.task;
    cross = at.map((percent, i) => (viewport.size[i] * percent) / 100);
    drawCross();
    if (stage.matches(".keyed:focus")) viewport.reveal(cross);
  }

  function nudge(direction, { shiftKey, repeat }) {
    const step = shiftKey ? 20 : repeat ? 4 : 1;
    const to = viewport.toPicture(viewport.toScreen(subject()).map((each, i) => each + step * direction[i]));
    const id = focusedId();
    if (id) history.change((marks) => move(marks, id, to), id);
    else cross = to;
    viewport.reveal(to);
  }

  stage.addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) nudge(ARROWS[key], event);
    else if (key in ZOOMS) viewport.zoomBy(ZOOMS[key], viewport.toScreen(subject()));
    else if (key === "0") viewport.fit();
    else if (key === "Enter" || key === " ") {
      // Never at a cross that is not on show, nor over and over from a held key.
      if (stage.matches(".keyed:focus") && !event.repeat) guide.place(viewport.toPicture(viewport.toScreen(cross)));
    } else return;
    stage.classList.add("keyed");
    event.preventDefault();
  });

  stage.addEventListener("focusin", ({ target }) => {
    if (target !== stage && stage.matches(".keyed")) viewport.reveal(subject());
  });
  // The cross is for whoever is using the keyboard.
  document.addEventListener("keyup", ({ key }) => ["Tab", "Enter", " "].includes(key) && stage.classList.add("keyed"));
  document.addEventListener("pointerdown", () => stage.classList.remove("keyed"));

  document.addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if ((key !== "z" && key !== "y") || event.target.matches("textarea, input:not([type=radio], [type=file])")) return;
    event.preventDefault();
    const hadFocus = stage.contains(document.activeElement);
    if (key === "y" || event.shiftKey) history.redo();
    else history.undo();
    if (hadFocus && !stage.contains(document.activeElement)) stage.focus({ preventScroll: true });
  });

  guide.addEventListener("task", aim);
  viewport.addEventListener("change", drawCross);
  return { aim };
}
