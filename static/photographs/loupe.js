// A magnified view of the point being dragged, which a finger would hide.

const MAGNIFICATION = 3;

export class Loupe {
  constructor(canvas, viewport) {
    Object.assign(this, { canvas, viewport });
  }

  show(point) {
    const { canvas, viewport } = this;
    const image = viewport.stage.querySelector("img");
    if (image.hidden) return;
    canvas.hidden = false;
    const [x, y] = viewport.toScreen(point);
    const side = canvas.clientWidth;
    canvas.classList.toggle("aside", x < 1.5 * side && y < 2 * side);

    const pen = canvas.getContext("2d");
    const [middle, scale] = [canvas.width / 2, (MAGNIFICATION * viewport.scale * canvas.width) / side];
    pen.resetTransform();
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.setTransform(new DOMMatrix().translate(middle, middle).rotate(viewport.degrees).scale(scale));
    pen.drawImage(image, -point[0], -point[1]);
    pen.setTransform(1, 0, 0, 1, middle, middle);
    const cross = new Path2D("M-60 0h50M10 0h50M0-60v50M0 10v50");
    for (const [strokeStyle, lineWidth] of [["#000", 5], ["#fff", 2]]) Object.assign(pen, { strokeStyle, lineWidth }).stroke(cross);
  }

  hide() { this.canvas.hidden = true; }
}
