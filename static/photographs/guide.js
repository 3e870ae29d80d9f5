// The panel above the picture: which step this is, what to do now, and that step's controls.

import { SIDES, USUAL_SCALE_CM } from "./marks.js";
import { finer } from "./outline.js";
import { discard, isUnconfirmed } from "./proposal.js";
import { STEPS } from "./steps.js";

const NAMES = Object.keys(STEPS).filter((name) => !STEPS[name].isOptional);
const FINEST = 17; // As many points as BCCT.core's outlines have.
const coarse = (marks) => SIDES.map((side) => `${side}_contour`).filter((name) => marks[name]?.length < FINEST);

export class Guide extends EventTarget {
  #chosen = null; // A step to stay on. Otherwise the guide shows the first with something to do.
  #skipsOutlines = false;
  #prompt = "";
  #lastStep;
  #usualScaleCm;

  constructor(element, history, stage) {
    super();
    Object.assign(this, { element, history, stage, length: element.querySelector("#scale-cm") });
    this.#lastStep = this.#find("[data-for=scores]") ? "scores" : "finished";
    this.#usualScaleCm = Number(element.closest("form").dataset.scaleCm) || USUAL_SCALE_CM;
    const on = (selector, name, act) =>
      element.parentElement.querySelectorAll(selector).forEach((each) => each.addEventListener(name, act));

    on("button[data-step]", "click", ({ currentTarget }) => this.#choose(currentTarget.dataset.step));
    on("#onward", "click", () => this.#goOn());
    on("#confirm", "click", () => {
      history.change((marks) => (marks.proposal.isUnchecked = false));
      this.#goOn();
    });
    on("#by-hand", "click", () => {
      history.change(discard);
      this.#goOn();
    });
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
      Object.assign(marks, { scale: value, scale_cm: value === "mark" ? this.#usualScaleCm : null });
    }));
    on("#scale-cm", "input", ({ target: { value } }) => {
      const length = Number(value.replace(",", ".").replace(/cm\s*$/i, "")) || null;
      this.#setScale((marks) => (marks.scale_cm = length), "length");
    });
    on("#scale-cm", "keydown", ({ key }) => key === "Enter" && this.#goOn());
    on("#tilt", "input", ({ target }) => this.#setTilt(target.valueAsNumber));
    on("[data-turn]", "click", ({ target }) => this.#setTilt((history.marks.tilt_degrees ?? 0) + Number(target.dataset.turn)));
    on("[data-for=scores]", "input", () => this.show());
    // A drag can change the step, and a panel of another height would move the picture under it.
    stage.addEventListener("gotpointercapture", () => (element.style.height = `${element.getBoundingClientRect().height}px`));
    stage.addEventListener("lostpointercapture", () => (element.style.height = ""));
    history.addEventListener("travel", () => {
      // Undoing a point goes back to its step.
      if (NAMES.indexOf(this.#firstDue) < NAMES.indexOf(this.#chosen)) this.#chosen = null;
    });
  }

  get step() {
    const { marks } = this.history;
    // An outline is drawn through its lowest point, so it cannot come first.
    const isTooSoon = this.#chosen === "outlines" && STEPS.lowest.next(marks);
    const skipsTheCheck = this.#chosen === "scores" && this.#firstDue === "proposal";
    return (!isTooSoon && !skipsTheCheck && this.#chosen) || this.#firstDue;
  }

  get #firstDue() {
    const { marks } = this.history;
    if (marks.proposal && !marks.proposal.anchors) return "proposal";
    const isDue = (name) => STEPS[name].next(marks) && !(name === "outlines" && this.#skipsOutlines);
    return NAMES.find(isDue) ?? this.#lastStep;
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
    const { step, task, element } = this;
    element.dataset.step = this.stage.dataset.step = step;
    for (const panel of element.querySelectorAll("[data-for]")) panel.hidden = panel.dataset.for !== step;
    this.#say(task.prompt ?? STEPS[step].review);
    this.#find(".target").setAttribute("transform", `translate(${task.at ?? [-20, -20]})`);
    this.stage.classList.toggle("placing", Boolean(task.place));
    this.#showSteps();
    this.#showButtons();
    this.#showSettings();
  }

  #find(selector) { return this.element.querySelector(selector); }

  #showSteps() {
    const { step, element, history: { marks } } = this;
    const isScored = [...element.querySelectorAll("[data-either]")].every((group) =>
      group.querySelector(":checked")?.value || group.querySelector("[type=text]").value);
    for (const button of element.querySelectorAll(".steps button")) {
      const name = button.dataset.step;
      button.ariaCurrent = name === step ? "step" : null;
      button.classList.toggle("done", name === "scores" ? isScored : !STEPS[name].next(marks) && !isUnconfirmed(marks));
    }
  }

  #showButtons() {
    const { step, task, history: { marks } } = this;
    const isSkipping = step === "outlines" && Boolean(task.prompt);
    const isFinished = !task.prompt || step === "scar";
    const hasMarks = step === "scar" ? Boolean(marks.scar_line) : isFinished;
    this.#find("#onward").textContent = isSkipping ? "Skip the outlines" : "Continue";
    this.#find("#onward").classList.toggle("secondary", isSkipping);
    this.#find("#onward").hidden = step === this.#lastStep || !(isFinished || isSkipping);
    this.#find("#again").hidden = step === "scale" || !STEPS[step].clear || !hasMarks;
    this.#find("#finer").hidden = step !== "outlines" || isSkipping || !coarse(marks).length;
    this.#find("#confirm").disabled = Boolean(task.isWaiting);
  }

  #showSettings() {
    const { scale, scale_cm, tilt_degrees = 0 } = this.history.marks;
    this.#find(`[name=scale][value=${scale}]`).checked = true;
    this.#find(".length").hidden = scale === "none";
    this.#find(".length span").textContent = scale === "ruler" ? "cm apart" : "cm below";
    if (document.activeElement !== this.length) this.length.value = scale_cm ?? "";
    this.#find("#tilt").value = tilt_degrees;
    this.#find("#tilt-shown").textContent = `${tilt_degrees.toFixed(1).replace("-", "−")}°`;
  }

  #say(prompt) {
    if (prompt === this.#prompt) return;
    this.#prompt = prompt;
    const parts = prompt.split("*").map((text, n) =>
      n % 2 ? Object.assign(document.createElement("strong"), { textContent: text }) : text);
    this.#find("#prompt").replaceChildren(...parts);
    this.dispatchEvent(new Event("task"));
  }

  #choose(step) {
    this.#chosen = step;
    this.show();
    this.#find("#prompt").scrollIntoView({ block: "nearest" }); // The tools are far below it on a phone.
    if (step === "scar") this.#focus();
    if (step === "level") this.#find("#tilt").focus({ preventScroll: true });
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
    const score = this.step === "scores" && this.#find("[data-for=scores] :checked, [data-for=scores] input");
    (score || this.stage).focus({ preventScroll: true });
  }

  #setScale(edit, gesture) {
    this.#chosen = "scale";
    this.history.change(edit, gesture);
  }

  #setTilt(degrees) {
    const most = Number(this.#find("#tilt").max);
    const tilt = Math.max(-most, Math.min(Math.round(10 * degrees) / 10, most));
    this.history.change((marks) => (tilt ? (marks.tilt_degrees = tilt) : delete marks.tilt_degrees), "tilt");
  }
}
