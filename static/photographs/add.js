// The page that adds photographs: each is shown with a frame, and the server cuts to that frame.

import { open } from "./local.js";
import { guard } from "./sending.js";

const OPPOSITE = { top: "bottom", right: "left", bottom: "top", left: "right" };
const LEAST_KEPT = 10; // Per cent.

const form = document.getElementById("upload");
const progress = form.querySelector("progress");

function setUp(slot) {
  const [input, editor, crop, image, error] =
    ["[type=file]", "fieldset", ".crop", "img", "[role=alert]"].map((each) => slot.querySelector(each));
  const edges = Object.fromEntries([...slot.querySelectorAll("[data-edge]")].map((each) => [each.dataset.edge, each]));
  const drawFrame = () => {
    for (const [edge, { value }] of Object.entries(edges)) crop.style.setProperty(`--${edge}`, `${Number(value)}%`);
  };

  function reset() {
    URL.revokeObjectURL(image.src);
    editor.hidden = true;
    error.textContent = "";
    for (const each of Object.values(edges)) each.value = 0;
    drawFrame();
  }

  input.addEventListener("change", async () => {
    reset();
    const [file] = input.files;
    const most = form.dataset.mostMegabytes;
    if (!file) return;
    try {
      if (file.size > most * 2 ** 20) throw new Error(`This file is over ${most} MB. Save a smaller copy.`);
      const { src } = await open(file);
      if (input.files[0] !== file) return;
      image.src = src;
      editor.hidden = false;
    } catch (fault) {
      input.value = "";
      error.textContent = fault.message;
    }
  });
  slot.querySelector("button").addEventListener("click", () => {
    input.value = "";
    reset();
    input.focus();
  });
  editor.addEventListener("input", drawFrame);
  if (input.value) input.dispatchEvent(new Event("change")); // Chosen before this script arrived.

  for (const grip of slot.querySelectorAll("[data-grip]")) {
    const edge = grip.dataset.grip;
    grip.addEventListener("pointerdown", ({ pointerId }) => grip.setPointerCapture(pointerId));
    grip.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
      if (!grip.hasPointerCapture(pointerId)) return;
      const { top, right, bottom, left, width, height } = image.getBoundingClientRect();
      const share = { top: (y - top) / height, right: (right - x) / width, bottom: (bottom - y) / height, left: (x - left) / width };
      const most = 100 - LEAST_KEPT - Number(edges[OPPOSITE[edge]].value);
      edges[edge].value = Math.max(0, Math.min(100 * share[edge], most)).toFixed(1);
      drawFrame();
    });
  }
}

form.querySelectorAll("[data-slot]").forEach(setUp);
guard(form, () => [...form.querySelectorAll("[type=file]")].some((input) => input.value));
form.addEventListener("htmx:beforeSend", () => (progress.hidden = false));
form.addEventListener("htmx:afterRequest", () => (progress.hidden = true));
form.addEventListener("htmx:xhr:progress", ({ detail: { loaded, total } }) => {
  // Once all is sent, the server's work has no measure.
  if (loaded < total) progress.value = loaded / total;
  else progress.removeAttribute("value");
});
