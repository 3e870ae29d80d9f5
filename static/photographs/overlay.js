// Drawing the marks, and the measures that they give, over the picture.

import { SIDES, points } from "./marks.js";
import { bottom, spans } from "./outline.js";
import { doubts } from "./proposal.js";

function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

const cased = (name, attributes) => ["casing", "line"].map((kind) => shape(name, { ...attributes, class: kind }));
const stroke = (kind, d) => shape("g", { class: kind }, ...cased("path", { d }));
const label = (kind, [x, y], anchor, text) => (text ? shape("text", { class: kind, x, y, "text-anchor": anchor }, text) : "");
const curve = (contour) => `M${contour[0]}${spans(contour).map(([, ...rest]) => `C${rest}`).join("")}`;

export class Overlay {
  #lines = shape("g", { "aria-hidden": true });
  #points = shape("g", {});
  #cross = stroke("cross", "M-22 0h17M5 0h17M0-22v17M0 5v17");

  constructor(svg, viewport) {
    this.viewport = viewport;
    svg.append(this.#lines, this.#points, this.#cross);
  }

  /** The `captions` by measure and the colours' `regions` are the server's: nothing is measured here. */
  draw(marks, { captions, regions }) {
    this.#lines.replaceChildren(
      ...this.#colours(marks, regions), ...this.#scale(marks), ...this.#outlines(marks), ...this.#measures(marks, captions),
    );
    for (const text of this.#lines.querySelectorAll("text")) {
      const { x, y, width, height } = text.getBBox();
      text.before(shape("rect", { x: x - 6, y: y - 2, width: width + 12, height: height + 4, rx: 4 }));
    }
    this.#drawPoints(marks);
  }

  drawCross(at) { this.#cross.setAttribute("transform", `translate(${this.viewport.toScreen(at)})`); }

  highlight(id) {
    for (const each of this.#points.children) each.classList.toggle("near", each.dataset.id === id);
  }

  #at = (point) => point && this.viewport.toScreen(point);

  /** Regions are not filled, since she is judging the colour of the skin inside them. */
  *#colours(marks, regions) {
    for (const [name, rings] of Object.entries(regions)) {
      yield stroke(`region ${name}`, rings.map((ring) => `M${ring.map(this.#at).join("L")}Z`).join(""));
    }
    if (marks.scar_line && !regions.scar) yield stroke("scar faint", `M${marks.scar_line.map(this.#at).join("L")}`);
  }

  *#scale(marks) {
    const [notch, mark] = [marks.notch, marks.scale_mark].map(this.#at);
    const length = marks.scale_cm ? `${marks.scale_cm} cm` : "? cm";
    if (notch) yield stroke("faint", `M${notch}V${this.#at([marks.notch[0], this.viewport.size[1]])[1]}`);
    if (notch && mark) yield label("", [notch[0], notch[1] + (mark[1] - notch[1]) / 5], "middle", `Scale ↕ ${length}`);
    if (marks.ruler?.length === 2) {
      const [a, b] = marks.ruler.map(this.#at);
      yield stroke("", `M${a}L${b}`);
      yield label("", [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], "middle", length);
    }
  }

  *#outlines(marks) {
    const contours = SIDES.map((side) => marks[`${side}_contour`]?.map(this.#at));
    for (const [n, contour] of contours.entries()) {
      if (contour) yield stroke(`outline ${standing(marks, `${SIDES[n]}_contour`)}`, curve(contour));
    }
    if (!contours.every(Boolean)) return;
    // One breast mirrored on to the other with their inner ends joined, as BOD compares them.
    const [from, to] = contours.map((contour, n) => [contour[0], contour.at(-1)].sort((a, b) => b[0] - a[0])[n]);
    yield stroke("outline faint", curve(contours[0].map(([x, y]) => [to[0] + from[0] - x, to[1] - from[1] + y])));
  }

  *#measures(marks, captions) {
    const notch = this.#at(marks.notch);
    const nipples = SIDES.map((side) => this.#at(marks[`${side}_nipple`]));
    const lowest = SIDES.map((side) => {
      const contour = marks[`${side}_contour`];
      return contour ? bottom(contour.map(this.#at)) : this.#at(marks[`${side}_lowest`]);
    });
    if (!notch) return;
    const apart = 22; // Keeps the two brackets off the midline and each other.
    yield* heights("lbc", lowest, notch[0] + apart, 45);
    yield* heights("unr", nipples, notch[0] - apart, 0);
    if (lowest.every(Boolean)) {
      yield label("lbc", [notch[0] + apart, Math.max(lowest[0][1], lowest[1][1]) + 20], "start", captions.lbc);
    }
    if (nipples.every(Boolean)) {
      const [left, right] = nipples;
      const mirrored = [2 * notch[0] - left[0], left[1]];
      yield label("unr", [notch[0] - apart, Math.min(left[1], right[1]) - 18], "end", captions.unr);
      yield stroke("bra", `M${right}L${mirrored}m-4-4l8 8m0-8l-8 8`);
      yield label("bra", [right[0] - 10, Math.min(left[1], right[1]) - 26], "start", captions.bra);
    }
  }

  /** A point's element is kept between drawings, so that it keeps the keyboard's focus. */
  #drawPoints(marks) {
    const wanted = points(marks);
    const existing = new Map([...this.#points.children].map((each) => [each.dataset.id, each]));
    for (const [id, element] of existing) if (!wanted.some((point) => point.id === id)) element.remove();
    wanted.forEach(({ id, label, kind, at }, n) => {
      const element = existing.get(id) ?? shape(
        "g",
        { class: `point ${kind}`, "data-id": id, tabindex: 0, role: "button", "aria-roledescription": "movable point", "aria-label": label },
        ...cased("circle", { r: kind ? 5 : 8 }),
        shape("circle", { class: "spot", r: 1.2 }),
      );
      element.classList.toggle("doubted", standing(marks, id.split(".")[0]) === "doubted");
      element.setAttribute("transform", `translate(${this.#at(at)})`);
      if (!element.parentNode) this.#points.insertBefore(element, this.#points.children[n] ?? null);
    });
  }
}

const standing = (marks, name) => (doubts(marks).some(({ part }) => part === name) ? "doubted" : "");

/** A level line from each point to `x`, and a bracket there for the difference between them. */
function* heights(kind, pair, x, overhang) {
  for (const point of pair) {
    if (point) yield stroke(kind, `M${point[0] + Math.sign(point[0] - x) * (overhang || -9)} ${point[1]}H${x}`);
  }
  if (pair.every(Boolean)) yield stroke(kind, `M${x} ${pair[0][1]}V${pair[1][1]}`);
}
