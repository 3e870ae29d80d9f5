// The panel above the picture: which step this is, what to do now, and that step's controls.

import { SIDES, USUAL_SCALE_CM } from "./marks.js";
import { finer } from "./outline.js";
import { STEPS } from "./steps.js";

const NAMES = Object.keys(STEPS);
const FINEST = 17; // As many points as BCCT.core's outlines have.
const coarse = (marks) => SIDES.map((side) => `${side}_contour`).filter((name) => marks[name]?.length < FINEST);

export class Guide extends EventTarget {
  #chosen = null; // A step to stay on. Otherwise the guide shows the first with something to do.
  #skipsOutlines = false;
  #prompt = "";

  constructor(element, history, stage) {
    super();
    Object.assign(this, { element, history, stage, length: element.querySelector("#scale-cm") });
    const on = (selector, name, act) =>
      element.querySelectorAll(selector).forEach((each) => each.addEventListener(name, act));

    on(".steps button", "click", ({ target }) => this.#choose(target.dataset.step));
    on("#onward", "click", () => this.#goOn());
    on("#again", "click", () => {
      this.#chosen = this.step;
      history.change(STEPS[this.step].clear);
      this.#focus();
    });
    on("#finer", "click", () => {
      history.change((marks) => coarse(marks).forEach((name) => (marks[name] = finer(marks[name]))));
      this.#focus();
    });
    on("[name=scale]", "change", ({ target: { value } }) => this.#setScale((marks) => {
      STEPS.scale.clear(marks);
      Object.assign(marks, { scale: value, scale_cm: value === "mark" ? USUAL_SCALE_CM : null });
    }));
    on("#scale-cm", "input", ({ target: { value } }) => {
      const length = Number(value.replace(",", ".").replace(/cm\s*$/i, "")) || null;
      this.#setScale((marks) => (marks.scale_cm = length), "length");
    });
    on("#scale-cm", "keydown", ({ key }) => key === "Enter" && this.#goOn());
    on("[data-for=scores]", "input", () => this.show());
    history.addEventListener("travel", () => {
      // Undoing a point goes back to its step.
      if (NAMES.indexOf(this.#firstDue) < NAMES.indexOf(this.#chosen)) this.#chosen = null;
    });
  }

  get step() {
    // An outline is drawn through its lowest point, so it cannot come first.
    const isTooSoon = this.#chosen === "outlines" && STEPS.lowest.next(this.history.marks);
    return (!isTooSoon && this.#chosen) || this.#firstDue;
  }

  get #firstDue() {
    const isDue = (name) => STEPS[name].next(this.history.marks) && !(name === "outlines" && this.#skipsOutlines);
    return NAMES.find(isDue) ?? "scores";
  }

  get task() { return STEPS[this.step].next(this.history.marks) || {}; }

  /** A marking that is opened again is finished, with or without outlines. */
  restart({ finished }) {
    this.#chosen = null;
    this.#skipsOutlines = finished;
  }

  place(point) {
    const { step, task } = this;
    if (!task.place) return;
    this.history.change((marks) => {
      task.place(marks, point);
      // Outlines are refined before going on.
      this.#chosen = step === "outlines" || STEPS[step].next(marks) ? step : null;
    });
    if (this.task.needsLength) this.length.focus();
  }

  show() {
    const { step, task, element, history: { marks } } = this;
    const find = (selector) => element.querySelector(selector);
    const isScored = [...element.querySelectorAll("[data-either]")].every((group) =>
      group.querySelector(":checked")?.value || group.querySelector("[type=text]").value);

    element.dataset.step = step;
    for (const button of element.querySelectorAll(".steps button")) {
      const name = button.dataset.step;
      button.ariaCurrent = name === step ? "step" : null;
      button.classList.toggle("done", name === "scores" ? isScored : !STEPS[name].next(marks));
    }
    for (const panel of element.querySelectorAll("[data-for]")) panel.hidden = panel.dataset.for !== step;
    this.#say(task.prompt ?? STEPS[step].review);
    find(".target").setAttribute("transform", `translate(${task.at ?? [-20, -20]})`);

    find("#onward").textContent = task.prompt ? "Skip the outlines" : "Continue";
    find("#onward").classList.toggle("secondary", Boolean(task.prompt));
    find("#onward").hidden = step === "scores" || (Boolean(task.prompt) && step !== "outlines");
    find("#again").hidden = step === "scores" || step === "scale" || Boolean(task.prompt);
    find("#finer").hidden = step !== "outlines" || Boolean(task.prompt) || !coarse(marks).length;

    find(`[name=scale][value=${marks.scale}]`).checked = true;
    find(".length").hidden = marks.scale === "none";
    find(".length span").textContent = marks.scale === "ruler" ? "cm apart" : "cm below";
    if (document.activeElement !== this.length) this.length.value = marks.scale_cm ?? "";
    this.stage.classList.toggle("placing", Boolean(task.place));
  }

  #say(prompt) {
    if (prompt === this.#prompt) return;
    this.#prompt = prompt;
    const parts = prompt.split("*").map((text, n) =>
      n % 2 ? Object.assign(document.createElement("strong"), { textContent: text }) : text);
    this.element.querySelector("#prompt").replaceChildren(...parts);
    this.dispatchEvent(new Event("task"));
  }

  #choose(step) {
    this.#chosen = step;
    this.show();
  }

  #goOn() {
    this.#skipsOutlines ||= this.step === "outlines";
    if (this.step === "outlines" && this.task.prompt) {
      this.history.change((marks) => SIDES.forEach((side) => delete marks[`${side}_sketch`]));
    }
    this.#choose(null);
    this.#focus();
  }

  /** The button that was pressed may have gone, so give the keyboard somewhere to be. */
  #focus() {
    const score = this.step === "scores" && this.element.querySelector("[data-for=scores] :checked, [data-for=scores] input");
    (score || this.stage).focus({ preventScroll: true });
  }

  #setScale(edit, gesture) {
    this.#chosen = "scale";
    this.history.change(edit, gesture);
  }
}
