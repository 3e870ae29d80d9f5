// The marks: a marking as the server stores it, in pixels of the upright picture, plus what is
// still being placed (`scale`, the kind chosen, each side's `sketch` of its outline, and `proposal`).

export const SIDES = ["image_left", "image_right"];
export const HER = { image_left: "her right", image_right: "her left" };
export const USUAL_SCALE_CM = 25;

export function fromMarking(marking) {
  if (!marking) return { scale: "mark", scale_cm: USUAL_SCALE_CM, origin: "hand" };
  return { ...marking, scale: marking.scale_mark ? "mark" : marking.ruler ? "ruler" : "none" };
}

/** What to send, or null while there is too little to measure. */
export function toMarking(marks) {
  if (!marks.notch || !SIDES.every((side) => marks[`${side}_nipple`] && lowest(marks, side))) return null;
  const { scale, proposal, image_left_sketch, image_right_sketch, ...marking } = marks;
  if (marking.ruler?.length < 2) delete marking.ruler;
  if (marking.scar_line?.length < 2) delete marking.scar_line;
  // A missing length has to be refused, and not taken for the usual one.
  return { ...marking, scale_cm: marking.scale_mark || marking.ruler ? marking.scale_cm ?? 0 : undefined };
}

export function lowest(marks, side) {
  return marks[`${side}_lowest`] ?? marks[`${side}_contour`]?.reduce((a, b) => (b[1] > a[1] ? b : a));
}

/** Every point that can be moved. Each `at` is the marks' own array. */
export function points(marks) {
  const one = (id, label, kind = "") => (marks[id] ? [{ id, label, kind, at: marks[id] }] : []);
  const many = (name, label, kind = "") =>
    (marks[name] ?? []).map((at, n) => ({ id: `${name}.${n}`, label: `${label}, point ${n + 1}`, kind, at }));
  return [
    ...one("notch", "The sternal notch"),
    ...one("scale_mark", "The scale mark"),
    ...many("ruler", "The ruler"),
    ...SIDES.flatMap((side) => one(`${side}_nipple`, `The nipple of ${HER[side]} breast`)),
    ...SIDES.flatMap((side) => [
      ...one(`${side}_lowest`, `The lowest point of ${HER[side]} breast`),
      ...many(`${side}_sketch`, `The outline of ${HER[side]} breast`, "outline"),
      ...many(`${side}_contour`, `The outline of ${HER[side]} breast`, "outline"),
    ]),
    ...many("scar_line", "The scar", "scar"),
  ];
}

export const position = (marks, id) => points(marks).find((point) => point.id === id)?.at;

export function move(marks, id, to) {
  position(marks, id)?.splice(0, 2, ...to);
}

/** Put the same marks on a larger or smaller copy of their picture. */
export function resize(marks, size) {
  const factor = size[0] / marks.image_size[0];
  for (const { at } of points(marks)) at.splice(0, 2, at[0] * factor, at[1] * factor);
  marks.image_size = size;
}
