// The timeline's controls: zooming and panning by pointer or keys, and what is under the pointer.
import { h, render } from '../view/dom.js';
import { bytes, duration, plural } from '../view/format.js';
import { remarks } from './attempts.js';
import { Painter, SIGNS } from './timeline-painter.js';

const MIN_WINDOW_MILLIS = 10;
const MIN_DRAG_PIXELS = 8;
const FINGER_PIXELS = 12;

export class Timeline {
  element = document.createElement('div');
  #canvas = document.createElement('canvas');
  #attempts;
  #painter;
  #frame;

  /** The part that is shown, or null for all of it, however it grows. */
  #window = null;
  #chosen;
  #pointer;
  #dragFrom = null;

  /** Where each finger on the canvas is, across it. */
  #fingers = new Map();

  constructor(attempts, signal) {
    this.#attempts = attempts;
    this.#painter = new Painter(this.#canvas, attempts);
    this.element.className = 'timeline';
    Object.assign(this.#canvas, {
      tabIndex: 0,
      role: 'img',
      ariaLabel: 'Attempts over time, by executor. Plus and minus zoom, and the arrow keys pan.',
      onkeydown: (event) => this.#key(event),
      onwheel: (event) => this.#wheel(event),
      onpointerdown: (event) => this.#press(event),
      onpointermove: (event) => this.#move(event),
      onpointerup: (event) => this.#release(event),
      // A finger leaves as it lifts, and what it tapped should stay.
      onpointerleave: ({ pointerType }) => pointerType === 'touch' || this.#point(null),
      onpointercancel: () => {
        this.#fingers.clear();
        this.#endDrag();
      },
      ondblclick: () => this.#show(0, Infinity),
    });
    const sizes = new ResizeObserver(() => this.refresh());
    sizes.observe(this.element);
    signal.addEventListener('abort', () => sizes.disconnect());
    const dark = matchMedia('(prefers-color-scheme: dark)');
    dark.addEventListener('change', () => this.refresh(), { signal });
    this.#drawControls();
  }

  refresh() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      if (!this.element.isConnected) return;
      if (['running', 'stuck'].includes(this.#chosen?.state)) {
        this.#chosen = this.#attempts.notable.findLast(({ id }) => id === this.#chosen.id);
      }
      this.#painter.paint(this.#range(), this.#chosen);
      this.#drawControls();
    });
  }

  reveal(attempt) {
    const margin = Math.max(MIN_WINDOW_MILLIS, attempt.millis / 2);
    this.#chosen = attempt;
    this.#show(attempt.start - margin, attempt.millis + 2 * margin);
    this.element.scrollIntoView({ block: 'nearest' });
  }

  #range() {
    return this.#window ?? { from: 0, to: this.#attempts.span };
  }

  #show(start, length) {
    const { span } = this.#attempts;
    const width = Math.max(MIN_WINDOW_MILLIS, length);
    const from = Math.max(0, Math.min(start, span - width));
    this.#window = width < span ? { from, to: from + width } : null;
    if (this.#pointer?.slack) this.#pointer = null;
    this.refresh();
  }

  /** `anchor` is the share of the width at which the time stays put. */
  #zoom(factor, anchor = 0.5) {
    const { from, to } = this.#range();
    const length = Math.max(MIN_WINDOW_MILLIS, (to - from) * factor);
    this.#show(from + (to - from - length) * anchor, length);
  }

  #pan(widths) {
    const { from, to } = this.#range();
    this.#show(from + (to - from) * widths, to - from);
  }

  #key(event) {
    const action = {
      '+': () => this.#zoom(0.5),
      '=': () => this.#zoom(0.5),
      '-': () => this.#zoom(2),
      0: () => this.#show(0, Infinity),
      ArrowLeft: () => this.#pan(-0.2),
      ArrowRight: () => this.#pan(0.2),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** A plain wheel still scrolls the page. A touchpad's pinch arrives as a wheel with Ctrl. */
  #wheel(event) {
    const width = this.#canvas.clientWidth;
    if (event.ctrlKey || event.metaKey) {
      this.#zoom(Math.exp(event.deltaY / 200), event.offsetX / width);
    } else if (this.#window && Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.#pan(event.deltaX / width);
    } else {
      return;
    }
    event.preventDefault();
  }

  #press(event) {
    if (event.button !== 0) return;
    if (event.pointerType === 'touch') this.#fingers.set(event.pointerId, event.offsetX);
    this.#dragFrom = event.offsetX;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#point(event);
  }

  /** Two fingers pinch. One pans what is zoomed, and otherwise selects a range, as a mouse does. */
  #move(event) {
    const { pointerId, offsetX: x } = event;
    const was = this.#fingers.get(pointerId);
    const other = [...this.#fingers].find(([id]) => id !== pointerId)?.[1];
    const isDrag = this.#dragFrom === null || Math.abs(x - this.#dragFrom) >= MIN_DRAG_PIXELS;
    if (was === undefined || (other === undefined && !(this.#window && isDrag))) {
      return this.#point(event);
    }
    const width = this.#canvas.clientWidth;
    const apart = (from) => Math.max(FINGER_PIXELS, Math.abs(from - other));
    if (other === undefined) this.#pan((was - x) / width);
    else this.#zoom(apart(was) / apart(x), other / width);
    this.#fingers.set(pointerId, x);
    this.#endDrag();
  }

  #endDrag() {
    this.#dragFrom = null;
    this.#point(null);
  }

  #point(event) {
    const slack = event?.pointerType === 'touch' ? FINGER_PIXELS : 0;
    this.#pointer = event && { x: event.offsetX, y: event.offsetY, slack };
    this.#drawControls();
  }

  #release({ pointerId, offsetX: x, offsetY: y }) {
    const other = this.#dragFrom;
    this.#fingers.delete(pointerId);
    this.#dragFrom = null;
    if (other === null) return;
    if (Math.abs(x - other) < MIN_DRAG_PIXELS) {
      this.#chosen = this.#painter.attemptAt(x, y, this.#pointer?.slack);
      this.refresh();
    } else {
      const from = this.#painter.timeAt(Math.min(x, other));
      this.#show(from, this.#painter.timeAt(Math.max(x, other)) - from);
    }
  }

  #drawControls() {
    const { from, to } = this.#range();
    const button = (label, text, onclick) =>
      h('button.small', { 'aria-label': label, title: label, onclick }, text);
    const key = ([look, sign]) =>
      h('li', h('span', { style: { background: `var(--attempt-${look})` } }, sign), look);
    render(
      this.element,
      h('div.plot', this.#canvas, this.#overlay()),
      h(
        'footer',
        h('ul.legend', Object.entries(SIGNS).map(key)),
        h(
          'div.actions',
          h(
            'span.window.muted',
            this.#window ? `${duration(to - from)} from ${duration(from)}` : 'Drag to zoom',
          ),
          button('Zoom in', '+', () => this.#zoom(0.5)),
          button('Zoom out', '−', () => this.#zoom(2)),
          button('Show all', 'All', () => this.#show(0, Infinity)),
        ),
      ),
    );
  }

  #overlay() {
    if (!this.#pointer) return null;
    const { x, y, slack } = this.#pointer;
    const dragged = Math.abs(x - (this.#dragFrom ?? x));
    if (dragged >= MIN_DRAG_PIXELS) {
      const style = { left: `${Math.min(x, this.#dragFrom)}px`, width: `${dragged}px` };
      return h('div.brush', { key: 'brush', style });
    }
    const attempt = this.#painter.attemptAt(x, y, slack);
    if (!attempt) return null;
    const across = `${(-100 * x) / this.#canvas.clientWidth}%`;
    return h(
      'div.tip',
      { key: 'tip', style: { left: `${x}px`, top: `${y + 16}px`, translate: across } },
      h('b', `Partition ${attempt.partition}`),
      h('div', [attempt.state, duration(attempt.millis), ...remarks(attempt)].join(' · ')),
      attempt.state === 'succeeded' &&
        h(
          'div.muted',
          `${plural(attempt.recordsRead, 'record')}, ${bytes(attempt.bytesRead)} read`,
        ),
      attempt.reason && h('div.muted', attempt.reason.slice(0, 300)),
    );
  }
}
