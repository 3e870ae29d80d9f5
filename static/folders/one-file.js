// The dialog in which one file is mended, cropped differently or left out.

import { setUpFrame } from "../photographs/frame.js";
import { ask, contentOf } from "./server.js";

const dialog = document.getElementById("one-file");
const [form, editor, image, status] = ["form", "[data-editor]", "img", "[role=status]"].map((each) => dialog.querySelector(each));
const frame = setUpFrame(editor);
let shown;

// An open dialog would keep the time-out's own screen from being used.
const page = document.getElementById("page");
new MutationObserver(() => page.hidden && dialog.close()).observe(page, { attributeFilter: ["hidden"] });

/** Resolves to the button that closed it, with the values and the crop if each was changed. */
export function editFile(row, file, crop) {
  dialog.querySelector("h2").textContent = row.path;
  for (const [name, value] of Object.entries(row.values)) form.elements[name].value = value;
  frame.set(crop);
  showPicture(file);
  dialog.returnValue = "cancel";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    const values = Object.fromEntries(Object.keys(row.values).map((name) => [name, form.elements[name].value]));
    const ifChanged = (now, before) => (JSON.stringify(now) === JSON.stringify(before) ? null : now);
    resolve({ button: dialog.returnValue, values: ifChanged(values, row.values), crop: ifChanged(frame.get(), crop) });
  }, { once: true }));
}

async function showPicture(file) {
  shown = file;
  editor.hidden = true;
  status.textContent = "Opening the photograph…";
  URL.revokeObjectURL(image.src);
  try {
    const picture = await ask("preview", { file: await contentOf(file) });
    if (shown !== file) return;
    image.src = URL.createObjectURL(picture);
    editor.hidden = false;
    status.textContent = "";
  } catch (fault) {
    if (shown === file) status.textContent = fault.message;
  }
}
