// Records a drag from the press to the release, so that a queued job can follow it later.

/** @type {Set<Drag>} */
const active = new Set();

export class Drag {
  /** @param {PointerEvent} event @param {(event: PointerEvent) => Point} locate Says what the pointer is over. */
  constructor(event, locate) {
    /** @param {PointerEvent} event @returns {Sample} */
    const sample = (event) => ({
      at: locate(event),
      shift: event.shiftKey,
      alt: event.altKey,
      control: event.ctrlKey || event.metaKey,
    });
    this.start = this.now = sample(event);
    /** @type {Sample[]} */
    this.samples = [];
    this.hasMoved = this.isOver = this.isCancelled = false;
    this.wake = () => {};
    this.listening = new AbortController();
    const options = { signal: this.listening.signal };
    /** @param {PointerEvent} now */
    const move = (now) => {
      this.hasMoved ||= Math.hypot(now.clientX - event.clientX, now.clientY - event.clientY) > 3;
      this.samples.push(sample(now));
      this.wake();
    };
    addEventListener("pointermove", move, options);
    addEventListener("pointerup", () => this.end(false), options);
    addEventListener("pointercancel", () => this.end(true), options);
    /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
    active.add(this);
  }

  /** @param {boolean} isCancelled */
  end(isCancelled) {
    [this.isOver, this.isCancelled] = [true, isCancelled];
    this.listening.abort();
    active.delete(this);
    this.wake();
  }

  /**
   * Calls `follow` with the new samples whenever there are some. Resolves to true at the release, or to
   * false if the drag was cancelled.
   * @param {(samples: Sample[]) => unknown} [follow]
   */
  async follow(follow) {
    while (!this.isCancelled && (this.samples.length || !this.isOver)) {
      if (!this.samples.length) await new Promise((resolve) => (this.wake = () => resolve(null)));
      const samples = this.samples.splice(0);
      this.now = samples.at(-1) ?? this.now;
      if (samples.length) await follow?.(samples);
    }
    return !this.isCancelled;
  }
}

/** Cancels the drags whose button is still down, and returns whether there was one. */
export function cancelDrags() {
  const had = active.size > 0;
  active.forEach((drag) => drag.end(true));
  return had;
}

export const isDragging = () => active.size > 0;
