// The desk for a picture that is not stored yet. It goes with each request that needs it.

import { openDesk } from "./desk.js";
import { setUpFrame, WHOLE } from "./frame.js";
import { load } from "./local.js";
import { fromMarking, points, SIDES, toMarking } from "./marks.js";
import { followPreview } from "./preview.js";
import { doubts, isDue } from "./proposal.js";

/** Returns a function that shows a picture: its `original` file, and the server's `copy` to mark on. */
export function openVisitDesk(form) {
  let picture = null;
  const { history, viewport, annotate, showPicture } = openDesk(form, fromMarking(null), {
    onPicture: () => document.querySelector(".visit-bar").scrollIntoView(),
    unstored: () => picture?.copy,
  });
  followPreview(form, annotate);
  for (const button of form.querySelectorAll("#accept, #save")) offerToAccept(button, history);
  closeInOnProposal(history, viewport);
  const frame = shadeWhatIsCut(form, history, viewport);

  form.addEventListener("htmx:configRequest", ({ target, detail }) => {
    if (target === form) detail.formData.set("picture", picture.original, "photograph"); // Its own name may be hers.
    else if (form.elements.landmarks.value) detail.formData.set("picture", picture.copy, "photograph");
  });
  // The result takes this page's place in the history, so that Back leads to her page.
  form.addEventListener("htmx:beforeOnLoad", (event) => {
    const result = event.detail.xhr.getResponseHeader("HX-Redirect");
    if (!result) return;
    event.preventDefault();
    form.inert = true;
    location.replace(result);
  });

  // A retake is of the same woman, so all but the points stays, and so does a grade that was seen.
  return async function show(chosen, signal) {
    const image = await load(URL.createObjectURL(chosen.copy));
    signal.throwIfAborted();
    picture = chosen;
    const size = [image.naturalWidth, image.naturalHeight];
    form.querySelector("#cropping img").src = image.src;
    form.querySelector("#problems").replaceChildren();
    frame.set(WHOLE);
    showPicture(image, size, { ...fromMarking(null), image_size: size });
  };
}

/** One press confirms a whole proposal and saves it, and the button says so. */
function offerToAccept(button, history) {
  const { form } = button;
  const isOnOffer = () => Boolean(history.marks.proposal?.isUnchecked);
  function show() {
    const { verb } = form.dataset;
    button.textContent = isOnOffer() ? `Accept and ${verb.toLowerCase()}` : verb;
    button.ariaDisabled = isDue(history.marks) || !toMarking(history.marks);
  }
  history.addEventListener("change", show);
  form.addEventListener("htmx:beforeSend", ({ target }) => target === form && (button.textContent = "Saving…"));
  form.addEventListener("htmx:afterRequest", ({ target }) => target === form && !form.inert && show());
  button.addEventListener("click", (event) => {
    if (button.ariaDisabled === "true") event.preventDefault();
    else if (isOnOffer()) history.change((marks) => (marks.proposal.isUnchecked = false));
  });
}

/** Her head may fill half the picture, and leave the points too small to check. */
function closeInOnProposal(history, viewport) {
  let wasWaiting = false;
  history.addEventListener("change", () => {
    const { marks } = history;
    // Once a person has placed a point, the picture must stay where it is.
    const hasArrived = wasWaiting && !history.canUndo && toMarking(marks);
    wasWaiting = isDue(marks);
    if (!hasArrived || doubts(marks).length) return; // A doubt needs the whole picture.
    const [xs, ys] = [0, 1].map((i) => points(marks).map(({ at }) => at[i]));
    const margin = (Math.max(...ys) - Math.min(...ys)) / 6;
    viewport.closeIn([Math.min(...xs) - margin, Math.min(...ys) - 2 * margin, Math.max(...xs) + margin, Math.max(...ys) + margin]);
  });
}

/** Shows on the picture what bcct_app/photographs/framing.py will cut off. Returns the crop's frame. */
function shadeWhatIsCut(form, history, viewport) {
  const svg = form.querySelector("#stage svg");
  const [shade, caption] = ["path", "text"].map((name) => document.createElementNS(svg.namespaceURI, name));
  for (const each of [shade, caption]) each.classList.add("cut");
  svg.prepend(shade, caption);
  const frame = setUpFrame(form.querySelector("#cropping"), draw);

  function neck({ notch, ...marks }) {
    const nipples = SIDES.map((side) => marks[`${side}_nipple`]);
    if (!notch || !nipples.every(Boolean)) return 0;
    const drop = Math.min(...nipples.map(([, y]) => y)) - notch[1];
    return notch[1] - form.dataset.neckShare * Math.abs(drop);
  }

  function outline(left, top, right, bottom) {
    const corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
    return `M${corners.map((corner) => viewport.toScreen(corner)).join("L")}Z`;
  }

  function draw() {
    const [width, height] = viewport.size;
    const [top, right, bottom, left] = frame.get().map((percentage) => percentage / 100);
    const cutAt = Math.max(top * height, neck(history.marks));
    const kept = outline(left * width, cutAt, (1 - right) * width, (1 - bottom) * height);
    shade.setAttribute("d", outline(0, 0, width, height) + kept);
    caption.setAttribute("transform", `translate(${viewport.toScreen([history.marks.notch?.[0] ?? width / 2, cutAt])})`);
    caption.textContent = cutAt * viewport.scale > 30 ? "Not kept" : "";
  }

  for (const each of [history, viewport]) each.addEventListener("change", draw);
  return frame;
}
