// The marks, with undo and redo.

export class History extends EventTarget {
  #past = [];
  #future = [];
  #gesture = null;

  constructor(marks) {
    super();
    this.marks = marks;
  }

  get canUndo() { return this.#past.length > 0; }
  get canRedo() { return this.#future.length > 0; }

  /** `edit` changes a copy. Changes in a row that name one gesture, such as a drag, undo as one. */
  change(edit, gesture = null) {
    if (gesture === null || gesture !== this.#gesture) this.#past.push(this.marks);
    const marks = structuredClone(this.marks);
    edit(marks);
    this.#future = [];
    this.#show(marks, gesture);
  }

  /** A consequence of the last change, which undoes with it. */
  amend(edit) {
    const marks = structuredClone(this.marks);
    edit(marks);
    this.#show(marks, this.#gesture);
  }

  undo() { this.#step(this.#past, this.#future); }
  redo() { this.#step(this.#future, this.#past); }

  restart(marks) {
    this.#past = [];
    this.#future = [];
    this.#show(marks);
  }

  #step(from, to) {
    if (!from.length) return;
    to.push(this.marks);
    this.marks = from.pop();
    this.dispatchEvent(new Event("travel"));
    this.#show(this.marks);
  }

  #show(marks, gesture = null) {
    this.marks = marks;
    this.#gesture = gesture;
    this.dispatchEvent(new Event("change"));
  }
}
