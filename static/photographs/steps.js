// What is marked, in what order, and in what words. For each step, `next` gives the task that is
// left, if any: its `prompt`, where it is on the guide's diagram (`at`), and how to `place` a click.
// A step with `isOptional` is never due, and is opened by its button.

import { HER, SIDES, lowest } from "./marks.js";
import { bottom, fromSketch } from "./outline.js";
import { isDue } from "./proposal.js";

const WHERE = { image_left: "on the left of the picture", image_right: "on the right of the picture" };
const MOST_SCAR_POINTS = 65;
const SKETCH = [
  ["its outer end, at the front of the armpit", [15, 42]],
  ["its outer edge, where it starts to curve under", [16, 64]],
  ["its inner edge, where it curves up", [43, 63]],
  ["its inner end, by the breastbone and level with the outer end", [48, 44]],
];

const onDiagram = (side, [x, y]) => [side === "image_left" ? x : 100 - x, y];
const clear = (...names) => (marks) => names.forEach((name) => delete marks[name]);
const bothSides = (...parts) => parts.flatMap((part) => SIDES.map((side) => `${side}_${part}`));
const sideOf = (marks, [x]) => SIDES[Number(x > (marks.notch?.[0] ?? marks.image_size[0] / 2))];

/** A point on each breast. Whichever is asked for first, a click counts for the side that it is on. */
function pair(part, isMarked, words, at) {
  return (marks) => {
    const left = SIDES.filter((side) => !isMarked(marks, side));
    return left.length > 0 && {
      prompt: words(HER[left[0]], WHERE[left[0]]),
      at: onDiagram(left[0], at),
      place: (marks, point) => (marks[`${left.length > 1 ? sideOf(marks, point) : left[0]}_${part}`] = point),
    };
  };
}

function nextForScale({ scale, scale_mark, ruler = [], scale_cm }) {
  if (scale === "mark" && !scale_mark) {
    return {
      prompt: "Mark *the scale mark* on her midline, and check its distance below the notch.",
      at: [50, 78],
      place: (marks, point) => (marks.scale_mark = point),
    };
  }
  if (scale === "ruler" && ruler.length < 2) {
    return {
      prompt: ruler.length ? "Mark *a second line on the ruler*, far from the first." : "Mark *a line on the ruler*. It must be as far from the camera as her chest.",
      at: [94, ruler.length ? 75 : 40],
      place: (marks, point) => (marks.ruler = [...ruler, point]),
    };
  }
  return scale !== "none" && !scale_cm && { prompt: "Type *the distance* between the two points.", needsLength: true };
}

function nextForOutlines(marks) {
  const left = SIDES.filter((side) => !marks[`${side}_contour`]);
  const begun = left.find((side) => marks[`${side}_sketch`]);
  const asked = begun ?? left[0];
  if (!asked) return false;
  const [words, at] = SKETCH[marks[`${asked}_sketch`]?.length ?? 0];
  const offer = !begun && left.length > 1 ? "Outlines are optional, and give all 14 measures. " : "";
  return {
    prompt: `${offer}On ${HER[asked]} breast, ${WHERE[asked]}, mark *${words}*.`,
    at: onDiagram(asked, at),
    place(marks, point) {
      const side = begun ?? (left.length > 1 ? sideOf(marks, point) : asked);
      const sketch = (marks[`${side}_sketch`] ??= []);
      if (sketch.push(point) < SKETCH.length) return;
      marks[`${side}_contour`] = fromSketch(sketch, marks[`${side}_lowest`], side === "image_left" ? -1 : 1);
      clear(`${side}_sketch`, `${side}_lowest`)(marks);
    },
  };
}

function nextForProposal(marks) {
  if (isDue(marks)) return { prompt: marks.proposal.anchors ? "Tracing the outlines…" : "Looking for the points…", isWaiting: true };
  const scale = marks.scale_mark ? `, and that the scale mark is *${marks.scale_cm} cm* below the notch` : "";
  return marks.proposal?.isUnchecked && { prompt: `*Check the proposed points*${scale}. Drag any that is wrong.` };
}

function nextForScar({ scar_line = [] }) {
  return scar_line.length < MOST_SCAR_POINTS && {
    prompt: "Mark *a few points along the scar*, from one end to the other.",
    place: (marks, point) => (marks.scar_line = [...scar_line, point]),
  };
}

export const STEPS = {
  notch: {
    next: ({ notch }) => !notch && {
      prompt: "Mark *the sternal notch*: the dip at the base of her neck, between the collarbones.",
      at: [50, 20],
      place: (marks, point) => (marks.notch = point),
    },
    review: "Drag the notch to adjust it. Every height is measured from there.",
    clear: clear("notch"),
  },
  scale: {
    next: nextForScale,
    review: "A scale gives centimetres. With none, there are only ratios.",
    clear: clear("scale_mark", "ruler"),
  },
  nipples: {
    next: pair("nipple", (marks, side) => marks[`${side}_nipple`], (her, where) => `Mark the centre of *${her} nipple*, ${where}.`, [29, 60]),
    review: "Drag either nipple's point to adjust it.",
    clear: clear(...bothSides("nipple")),
  },
  proposal: { next: nextForProposal },
  lowest: {
    next: pair("lowest", lowest, (her, where) => `Mark *the lowest point of ${her} breast*, ${where}.`, [30, 72]),
    review: "Drag until each yellow line just touches the bottom of its breast.",
    clear: clear(...bothSides("lowest", "sketch", "contour")),
  },
  outlines: {
    next: nextForOutlines,
    review: "*Drag the blue points* until each outline follows the edge of its breast.",
    clear(marks) {
      for (const side of SIDES) {
        if (marks[`${side}_contour`]) marks[`${side}_lowest`] = bottom(marks[`${side}_contour`]);
      }
      clear(...bothSides("sketch", "contour"))(marks);
    },
  },
  scores: { next: () => false, review: "Score the treated breast against the other. Any point can still be dragged." },
  finished: { next: () => false, review: "Any point can still be dragged." }, // Where nothing is scored.
  scar: { isOptional: true, next: nextForScar, review: "Drag the scar's points to adjust them.", clear: clear("scar_line") },
  level: {
    isOptional: true,
    next: () => false,
    review: "Turn the picture *only if she or the camera leant*. Go by her shoulders or the room, never by her breasts.",
  },
};
