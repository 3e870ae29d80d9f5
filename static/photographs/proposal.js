// What the server has proposed, and what it may still propose. While it assists, the marks hold
// `proposal`: its `points` as they were proposed, its `doubts`, the notch and nipples that it went
// by (`anchors`), and whether a person has yet to check it. Any point that differs is the person's.

import { SIDES, toMarking } from "./marks.js";

const ANCHORS = ["notch", ...SIDES.map((side) => `${side}_nipple`)];
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const pick = (marks, names) => Object.fromEntries(names.filter((name) => marks[name]).map((name) => [name, marks[name]]));

export function assist(marks) {
  marks.proposal = { points: {}, doubts: [], anchors: null, isUnchecked: false };
}

/** Leave only what the person has placed, and propose no more. */
export function discard(marks) {
  for (const name of Object.keys(marks.proposal.points)) if (isProposed(marks, name)) delete marks[name];
  delete marks.proposal;
  marks.origin = "hand";
}

/** Whether this point, or any point of this outline, still stands where it was proposed. */
export function isProposed(marks, name) {
  if (!marks[name] || !marks.proposal?.points[name]) return false;
  if (name.endsWith("_contour")) return dragged(marks, name).length < marks[name].length;
  return isSame(marks[name], marks.proposal.points[name]);
}

/** Whether the notch or a nipple has been placed or moved since the server last had its say. */
export function isDue(marks) {
  if (!marks.proposal) return false;
  if (!marks.proposal.anchors) return true;
  const isBeingMarkedAgain = ANCHORS.some((name) => !marks[name] && marks.proposal.points[name]);
  return !isBeingMarkedAgain && SIDES.some((side) => needsTracing(marks, side));
}

/** No measure or grade may come from the marks while this is so. */
export const isUnconfirmed = (marks) => isDue(marks) || Boolean(marks.proposal?.isUnchecked);

/** Those about a point that is still missing, or that is unchecked and has not been moved. */
export function doubts(marks) {
  const { doubts = [], isUnchecked } = marks.proposal ?? {};
  return doubts.filter(({ part }) => {
    if (part === "picture") return isUnchecked || !toMarking(marks);
    return marks[part] ? isUnchecked && isProposed(marks, part) : isOpen(marks, part);
  });
}

/** What to ask the server. An outline that is left out is traced again, through its dragged points. */
export function request(marks) {
  const known = pick(marks, [...ANCHORS, "scale_mark"]);
  const through = {};
  for (const side of SIDES) {
    const name = `${side}_contour`;
    if (!needsTracing(marks, side)) Object.assign(known, pick(marks, [name, `${side}_lowest`]));
    else if (marks[name]) through[name] = dragged(marks, name);
  }
  return { known, through };
}

/** Take the server's answer to `request(marks)`. */
export function take(marks, answer) {
  const { proposal } = marks;
  const { known, through } = request(marks);
  const taken = Object.keys(answer.landmarks).filter((name) => !known[name] && isOpen(marks, name));
  for (const name of taken) {
    const value = answer.landmarks[name];
    marks[name] = structuredClone(value);
    proposal.points[name] = through[name] ? without(value, through[name]) : structuredClone(value);
  }
  proposal.doubts = [...proposal.doubts.filter(({ part }) => known[part]), ...answer.doubts.filter(({ part }) => !known[part])];
  proposal.anchors = structuredClone(pick(marks, ANCHORS));
  // An outline that was to be traced again needs another look, even if no new one has come.
  proposal.isUnchecked ||= taken.length > 0 || Object.keys(through).length > 0;
  if (taken.length) marks.origin = "proposal";
}

const without = (points, others) => points.filter((point) => !others.some((other) => isSame(point, other)));
const dragged = (marks, name) => without(marks[name], marks.proposal.points[name]);

function needsTracing(marks, side) {
  const { anchors } = marks.proposal;
  const hasMoved = !anchors || ["notch", `${side}_nipple`].some((name) => !isSame(marks[name], anchors[name]));
  return hasMoved && isOpen(marks, `${side}_contour`);
}

/** What a person has placed, begun or cleared is theirs. */
function isOpen(marks, name) {
  if (marks[name]) return isProposed(marks, name);
  if (marks.proposal.points[name]) return false;
  if (name === "scale_mark") return marks.scale === "mark";
  return !name.endsWith("_contour") || !marks[name.replace("_contour", "_lowest")];
}
