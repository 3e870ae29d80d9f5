// Zooming, panning and turning. Marks are kept in the picture's pixels, so none of them moves a mark.

const MOST_ZOOM = 16;
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

export class Viewport extends EventTarget {
  size = [1, 1];
  degrees = 0; // Clockwise, about the picture's middle.
  #frame = [1, 1];
  #zoom = 1; // At 1 the whole picture just fits.
  #centre = [0, 0];

  constructor(stage) {
    super();
    this.stage = stage;
    new ResizeObserver(() => this.#settle()).observe(stage);
  }

  get scale() { return this.#zoom * Math.min(...this.#frame.map((length, i) => length / this.size[i])); }

  toScreen(point) { return this.#turned(point, this.degrees).map((each, i) => (each - this.#centre[i]) * this.scale + this.#frame[i] / 2); }

  /** The nearest point of the picture. */
  toPicture(point) { return this.#under(point).map((each, i) => Math.round(100 * clamp(each, 0, this.size[i])) / 100); }

  isOnPicture(point) { return this.#under(point).every((each, i) => each >= 0 && each <= this.size[i]); }

  /** Where on the stage a pointer event happened. */
  locate({ clientX, clientY }) {
    const { left, top } = this.stage.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  fit(size = this.size) {
    this.size = size;
    this.#zoom = 1;
    this.#settle();
  }

  /** Fill the stage with this part of the picture. */
  closeIn([left, top, right, bottom]) {
    const wanted = Math.min(this.#frame[0] / (right - left), this.#frame[1] / (bottom - top));
    this.#zoom = clamp((this.#zoom * wanted) / this.scale, 1, MOST_ZOOM);
    this.#centre = [(left + right) / 2, (top + bottom) / 2];
    this.#settle();
  }

  turnTo(degrees) {
    if (degrees === this.degrees) return;
    this.degrees = degrees;
    this.#settle();
  }

  /** What is under `anchor` stays there. */
  zoomBy(factor, anchor = this.#frame.map((length) => length / 2)) {
    const held = this.#under(anchor);
    this.#zoom = clamp(this.#zoom * factor, 1, MOST_ZOOM);
    this.panBy(this.toScreen(held).map((each, i) => anchor[i] - each));
  }

  panBy(step) {
    this.#centre = this.#centre.map((each, i) => each - step[i] / this.scale);
    this.#settle();
  }

  /** Pan just enough to show this point of the picture. */
  reveal(point, margin = 40) {
    this.panBy(this.toScreen(point).map((each, i) => clamp(each, margin, this.#frame[i] - margin) - each));
  }

  #under(point) {
    return this.#turned(point.map((each, i) => (each - this.#frame[i] / 2) / this.scale + this.#centre[i]), -this.degrees);
  }

  #turned(point, degrees) {
    const middle = this.size.map((length) => length / 2);
    const { x, y } = new DOMMatrix().rotate(degrees).transformPoint({ x: point[0] - middle[0], y: point[1] - middle[1] });
    return [x + middle[0], y + middle[1]];
  }

  #settle() {
    this.#frame = [this.stage.clientWidth || 1, this.stage.clientHeight || 1];
    this.#centre = this.#centre.map((each, i) => {
      const half = this.size[i] / this.#zoom / 2;
      return clamp(each, half, this.size[i] - half);
    });
    this.dispatchEvent(new Event("change"));
  }
}
