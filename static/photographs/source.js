// Which picture is marked: a stored one, one from this computer, or none behind a saved marking.

import { isEdited } from "../unsaved.js";
import { load, open } from "./local.js";
import { fromMarking, points, resize } from "./marks.js";

const sizeOf = (image) => [image.naturalWidth, image.naturalHeight];
const hasSameShape = (a, b) => Math.abs((a[0] / a[1]) * (b[1] / b[0]) - 1) < 0.002;

/** Calls `show(image, size, marks)` for each picture that is opened, after `clear()` if it starts a new marking. */
export async function followSource({ form, stage, history, onFailure, clear }, show) {
  const input = document.getElementById("local");
  let isFirst = true;

  /** The marks to put on this picture, or null to keep the picture that is open. */
  function marksFor(size) {
    const marks = structuredClone(history.marks);
    const isMarked = points(marks).length > 0;
    if (isFirst && !isMarked) return { ...marks, image_size: size };
    if (isFirst && !marks.image_size) return marks;
    if (isFirst && hasSameShape(marks.image_size, size)) {
      resize(marks, size);
      return marks;
    }
    const cause = isFirst ? "This is not the picture that was marked: its shape differs." : "What you have entered belongs to the picture that is open.";
    if ((isMarked || isEdited(form)) && !confirm(`${cause} Start a new marking on this one? ${form.dataset.restart}`)) return null;
    clear();
    return { ...fromMarking(null), image_size: size };
  }

  input?.addEventListener("change", async () => {
    const error = input.nextElementSibling;
    error.textContent = "";
    if (!input.files.length) return;
    try {
      const image = await open(input.files[0]);
      const marks = marksFor(sizeOf(image));
      if (!marks) return void (input.value = "");
      isFirst = false;
      show(image, sizeOf(image), marks);
    } catch (fault) {
      input.value = "";
      error.textContent = fault.message;
    }
  });

  const marked = points(history.marks).map(({ at }) => at);
  if (stage.dataset.source) {
    const image = await load(stage.dataset.source).catch(() => null);
    const marks = image && marksFor(sizeOf(image));
    if (marks) show(image, sizeOf(image), marks);
    else onFailure();
  } else if (marked.length) {
    const extent = [0, 1].map((i) => Math.max(...marked.map((at) => at[i])) + Math.abs(Math.min(...marked.map((at) => at[i]))));
    show(null, history.marks.image_size ?? extent, history.marks);
  }
  if (input?.value) input.dispatchEvent(new Event("change")); // Chosen before this script arrived.
}
