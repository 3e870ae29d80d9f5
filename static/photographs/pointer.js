// Mouse, pen and touch: a tap marks, a drag moves a point or the picture, and a pinch zooms.

import { move, points } from "./marks.js";
import { distance } from "./outline.js";

// In screen pixels. A finger is wider than a cursor, and less steady.
const REACH = { touch: 26, other: 13 };
const WOBBLE = { touch: 8, other: 3 };
const DOUBLE_CLICK_MS = 400;

const between = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
const limit = (limits, { pointerType }) => limits[pointerType] ?? limits.other;

export function followPointer({ stage, viewport, history, guide, overlay, loupe }) {
  const down = new Map();
  let press = null;
  let lastTap = { at: [0, 0], time: -Infinity };

  function nearest(event) {
    if (stage.classList.contains("bare")) return undefined;
    const away = ({ at }) => distance(viewport.toScreen(at), viewport.locate(event));
    return points(history.marks).filter((point) => away(point) <= limit(REACH, event)).sort((a, b) => away(a) - away(b))[0];
  }

  function pinch(from, to, other) {
    viewport.panBy(minus(between(to, other), between(from, other)));
    viewport.zoomBy(distance(to, other) / (distance(from, other) || 1), between(to, other));
  }

  function drag(from, to) {
    if (!press.point) return viewport.panBy(minus(to, from));
    // The point keeps its place beside the finger, and does not jump under it.
    const at = viewport.toPicture(minus(to, press.offset));
    history.change((marks) => move(marks, press.point.id, at), press);
    loupe.show(at);
  }

  function tap(at, time) {
    const isRepeat = time - lastTap.time < DOUBLE_CLICK_MS && distance(at, lastTap.at) < WOBBLE.touch;
    lastTap = { at, time };
    if (!guide.task.place) stage.querySelector(`[data-id="${press.point?.id}"]`)?.focus({ preventScroll: true });
    else if (!isRepeat && viewport.isOnPicture(at)) guide.place(viewport.toPicture(at));
  }

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const start = viewport.locate(event);
    const point = nearest(event);
    stage.setPointerCapture(event.pointerId);
    stage.focus({ preventScroll: true });
    down.set(event.pointerId, start);
    press = down.size === 1 ? { start, point, offset: point && minus(start, viewport.toScreen(point.at)) } : null;
  });
  // Or the mouse events that follow a tap would take the focus from where the guide has put it.
  stage.addEventListener("mousedown", (event) => event.preventDefault());

  stage.addEventListener("pointermove", (event) => {
    const [from, to] = [down.get(event.pointerId), viewport.locate(event)];
    if (!from) {
      const point = guide.task.place ? undefined : nearest(event);
      overlay.highlight(point?.id);
      stage.classList.toggle("over-point", Boolean(point));
      return;
    }
    down.set(event.pointerId, to);
    if (down.size === 2) return pinch(from, to, [...down].find(([id]) => id !== event.pointerId)[1]);
    if (press && (press.hasMoved ||= distance(press.start, to) > limit(WOBBLE, event))) drag(from, to);
  });

  stage.addEventListener("pointerleave", () => overlay.highlight(null));

  for (const name of ["pointerup", "pointercancel"]) {
    stage.addEventListener(name, (event) => {
      if (!down.delete(event.pointerId)) return;
      if (name === "pointerup" && press && !press.hasMoved) tap(press.start, event.timeStamp);
      press = null;
      loupe.hide();
    });
  }

  // A plain wheel scrolls the page. A trackpad's pinch arrives as a wheel with Ctrl.
  stage.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    viewport.zoomBy(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100), viewport.locate(event));
  }, { passive: false });
}
