// The page that adds photographs: each is shown with a frame, and the server cuts to that frame.
// The server also makes what is shown. The browser might turn the file another way, and the frame
// would then cut the wrong edge.

import { setUpFrame, WHOLE } from "./frame.js";
import { guard } from "./sending.js";
import { fetchPreview, Refusal } from "./server-preview.js";

const NOT_SEEN = "Nothing was stored, since this photograph has not been shown yet. Check its frame once it is, or leave it out.";

const form = document.getElementById("upload");
const sending = document.getElementById("sending");
const slots = [...form.querySelectorAll("[data-slot]")];

function showProgress(bar, { loaded, total }) {
  // Once all is sent, the server's work has no measure.
  if (loaded < total) bar.value = loaded / total;
  else bar.removeAttribute("value");
}

/** A copy in memory, so that what is stored is what was shown even if the file changes on disk. */
async function copyOf(file) {
  const most = form.dataset.mostMegabytes;
  if (file.size > most * 2 ** 20) throw new Refusal(`This file is over ${most} MB. Save a smaller copy.`);
  try {
    return new File([await file.arrayBuffer()], file.name, { type: file.type });
  } catch {
    throw new Refusal("This file could not be read. Choose it again.");
  }
}

function putInto(input, file) {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  input.files = transfer.files;
}

function setUp(slot) {
  const [input, editor, image, error, waiting, bar, actions, retry, leaveOut] =
    ["[type=file]", "fieldset", "img", "[role=alert]", "[data-waiting]", "progress", ".actions", "[data-retry]", "[data-leave-out]"]
      .map((each) => slot.querySelector(each));
  const frame = setUpFrame(editor);
  let latest = new AbortController();

  /** One of "empty", "waiting", "failed" and "shown". */
  function enter(state, message = "") {
    if (state === "empty") input.value = "";
    waiting.hidden = state !== "waiting";
    retry.hidden = state !== "failed";
    editor.hidden = state !== "shown";
    actions.hidden = state === "empty";
    error.textContent = message;
  }

  async function showChosenFile() {
    latest.abort(); // An answer about an earlier file must never be taken for this one's.
    latest = new AbortController();
    const { signal } = latest;
    URL.revokeObjectURL(image.src);
    frame.set(WHOLE);
    if (!input.value) return enter("empty");
    bar.removeAttribute("value");
    enter("waiting");
    try {
      const file = await copyOf(input.files[0]);
      const preview = await fetchPreview(form, file, { signal, onProgress: (event) => showProgress(bar, event) });
      signal.throwIfAborted();
      image.src = URL.createObjectURL(preview);
      await image.decode();
      signal.throwIfAborted();
      putInto(input, file);
      enter("shown");
    } catch (fault) {
      if (!signal.aborted) enter(fault instanceof Refusal ? "empty" : "failed", fault.message);
    }
  }

  input.addEventListener("change", showChosenFile);
  retry.addEventListener("click", () => {
    input.focus(); // The button is about to be hidden.
    showChosenFile();
  });
  leaveOut.addEventListener("click", () => {
    input.focus();
    input.value = "";
    showChosenFile();
  });
  showChosenFile(); // One may have been chosen before this script arrived.
}

function holdBackIfUnseen(event) {
  const unseen = slots.find((slot) => slot.querySelector("[type=file]").value && slot.querySelector("fieldset").hidden);
  if (event.target !== form || !unseen) return;
  event.preventDefault();
  event.stopPropagation();
  unseen.querySelector("[role=alert]").textContent = NOT_SEEN;
  unseen.scrollIntoView({ block: "center" });
}

slots.forEach(setUp);
guard(form, () => [...form.querySelectorAll("[type=file]")].some((input) => input.value));
document.addEventListener("submit", holdBackIfUnseen, { capture: true }); // Before htmx hears it.
form.addEventListener("htmx:beforeSend", () => (sending.hidden = false));
form.addEventListener("htmx:afterRequest", () => (sending.hidden = true));
form.addEventListener("htmx:xhr:progress", ({ detail }) => showProgress(sending, detail));
