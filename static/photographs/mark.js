// The clinician's marking page: the desk, with the grade beside it and the record's fields below.

import { openDesk } from "./desk.js";
import { fromMarking } from "./marks.js";
import { followPreview } from "./preview.js";
import { notice } from "./sending.js";

const form = document.querySelector("#marking");
const field = form.elements.landmarks;

const { annotate } = openDesk(form, fromMarking(JSON.parse(field.value || "null")), {
  onPicture: (isNew) => isNew && form.scrollIntoView(),
  onFailure: () => form.before(notice("The photograph could not be shown. Load this page again, or check her consent.")),
  // Another picture may be of another woman. A correction goes back to what is stored.
  clear() {
    form.reset();
    field.value = ""; // A reset spares hidden fields.
    form.querySelector("#problems").replaceChildren();
    forgetPreview();
  },
});
const forgetPreview = followPreview(form, annotate);

form.querySelector("#finish").addEventListener("click", () => {
  form.querySelector("#details").scrollIntoView();
  form.querySelector("#details :is(input, textarea)").focus({ preventScroll: true });
});
