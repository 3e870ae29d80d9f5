// The page that adds photographs: each is shown with a frame, and the server cuts to that frame.
// The server also makes what is shown. The browser might turn the file another way, and the frame
// would then cut the wrong edge.

import { setUpFrame, WHOLE } from "./frame.js";
import { guard } from "./sending.js";
import { copyOf, fetchPreview, Refusal, showProgress } from "./server-preview.js";

const NOT_SEEN = "Nothing was stored, since this photograph has not been shown yet. Check its frame once it is, or leave it out.";

const form = document.getElementById("upload");
const sending = document.getElementById("sending");
const slots = [...form.querySelectorAll("[data-slot]")];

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
      const file = await copyOf(input.files[0], form.dataset.mostMegabytes);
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
