// The form that records or corrects an assessment.

import { guardLeaving, isEdited } from "../unsaved.js";

const form = document.getElementById("assessment");
// A refused form comes back with the unsaved typing as its starting values.
guardLeaving(form, () => "refused" in form.dataset || isEdited(form));
