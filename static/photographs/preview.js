// The server's answer for the marks as they stand, repeated beside the picture.

/** Calls `onAnswer` with a caption for each measure and the colours' regions, whenever they change. Returns `forget`. */
export function followPreview(form, onAnswer) {
  const [preview, readout, warning] = ["#preview", "#readout", "#warning"].map((each) => form.querySelector(each));

  function repeat() {
    // The next answer may not carry it, and a grade once seen stays seen.
    const seen = preview.querySelector("[name=grade_when_seen]");
    if (seen && !form.querySelector(":scope > [name=grade_when_seen]")) form.append(seen);

    const verdict = copyOfVerdict(preview);
    if (readout.textContent !== verdict.textContent) readout.replaceChildren(verdict);
    const doubt = preview.querySelector(".error, [data-query], :scope > .notice:only-child")?.textContent ?? "";
    if (warning.textContent !== doubt) warning.textContent = doubt;

    const captions = {};
    for (const row of preview.querySelectorAll("[data-measure]")) {
      const [name, size, ratio] = [...row.cells].map((cell) => cell.querySelector("abbr, data")?.textContent);
      captions[row.dataset.measure] = size ? `${name} ${size}` : ratio && `${name} ratio ${ratio}`;
    }
    onAnswer({ captions, regions: JSON.parse(preview.querySelector("#regions")?.textContent ?? "{}") });
  }

  preview.addEventListener("htmx:afterSwap", repeat);
  preview.addEventListener("not-refreshed", () => {
    preview.replaceChildren();
    repeat();
    // The notice of the failure may be out of sight while she marks.
    warning.textContent = "The server gave no measures. Move a point to try again.";
  });

  /** Drop the last answer, any that is on its way, and the lock that they put on the own grade. */
  return function forget() {
    preview.replaceChildren();
    form.querySelector("[name=grade_when_seen]")?.remove();
    for (const radio of form.querySelectorAll("[name=grade]")) radio.disabled = false;
    htmx.trigger(preview, "htmx:abort");
    repeat();
  };
}

/** Both ends of a range, such as "Good to Fair", since either may be the grade on record. */
function copyOfVerdict(preview) {
  const copy = new DocumentFragment();
  for (const badge of preview.querySelectorAll(".verdict .badge")) {
    if (copy.hasChildNodes()) copy.append(" to ");
    copy.append(badge.cloneNode(true));
  }
  return copy;
}
