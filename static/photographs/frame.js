// The frame of a crop, which is the percentage to cut from each edge: top, right, bottom and left.

const OPPOSITE = { top: "bottom", right: "left", bottom: "top", left: "right" };
const EDGES = Object.keys(OPPOSITE);
const LEAST_KEPT = 10; // Per cent.

export const WHOLE = [0, 0, 0, 0];

/** For the style sheet. With no crop, the element takes that of its parent. */
export function paintCrop(element, crop) {
  EDGES.forEach((edge, at) => element.style.setProperty(`--${edge}`, crop ? `${crop[at]}%` : ""));
}

/** Lets the frame be dragged or typed. Returns functions to `get` and `set` its crop. */
export function setUpFrame(editor, onChange = () => {}) {
  const [box, image] = [editor.querySelector(".crop"), editor.querySelector("img")];
  const inputs = Object.fromEntries(EDGES.map((edge) => [edge, editor.querySelector(`[data-edge=${edge}]`)]));
  const get = () => EDGES.map((edge) => Number(inputs[edge].value));
  const set = (crop) => {
    EDGES.forEach((edge, at) => (inputs[edge].value = crop[at]));
    paintCrop(box, crop);
  };
  const changed = () => {
    paintCrop(box, get());
    onChange(get());
  };
  editor.addEventListener("input", changed);

  for (const grip of editor.querySelectorAll("[data-grip]")) {
    const edge = grip.dataset.grip;
    grip.addEventListener("pointerdown", ({ pointerId }) => grip.setPointerCapture(pointerId));
    grip.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
      if (!grip.hasPointerCapture(pointerId)) return;
      const { top, right, bottom, left, width, height } = image.getBoundingClientRect();
      const share = { top: (y - top) / height, right: (right - x) / width, bottom: (bottom - y) / height, left: (x - left) / width };
      const most = 100 - LEAST_KEPT - Number(inputs[OPPOSITE[edge]].value);
      inputs[edge].value = Math.max(0, Math.min(100 * share[edge], most)).toFixed(1);
      changed();
    });
  }
  return { get, set };
}
