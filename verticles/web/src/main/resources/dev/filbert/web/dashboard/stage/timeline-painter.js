// Draws attempts on a canvas. The cost follows the pixels, not the number of attempts.
import { duration } from '../view/format.js';
import { firstEndingAfter } from './attempts.js';

const AXIS_HEIGHT = 22;
const LABEL_HEIGHT = 22;
const BAND_GAP = 8;
const LANES_HEIGHT = 320;
const MIN_NOTABLE_WIDTH = 4;
const MAX_SUCCESSIONS = 12;
const TICK_PIXELS = 110;
const TICK_MILLIS = [1, 2, 5, 10, 20, 50, 100, 200, 500].concat(
  [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map((seconds) => seconds * 1000),
);

/** Each look has a sign as well as a colour. Later ones are drawn over earlier ones. */
export const SIGNS = {
  succeeded: '',
  running: '›',
  retry: '↻',
  straggler: '!',
  speculative: '◆',
  killed: '–',
  failed: '×',
};

export class Painter {
  #canvas;
  #attempts;
  #pen;
  #tops = new Map();
  #laneHeight;
  #from;
  #scale;
  #width;
  #colours;

  constructor(canvas, attempts) {
    this.#canvas = canvas;
    this.#attempts = attempts;
    this.#pen = canvas.getContext('2d');
  }

  paint({ from, to }, chosen) {
    const height = this.#resize();
    this.#from = from;
    this.#scale = this.#width / (to - from);
    this.#axis(to, height);
    for (const [band, top] of this.#tops) {
      this.#pen.fillStyle = this.#colours.muted;
      this.#pen.fillText(band.executor, 4, top - LABEL_HEIGHT / 2 + 1);
      band.lanes.forEach((lane) => this.#lane(lane));
    }
    const byLook = Map.groupBy(this.#attempts.notable, ({ look }) => look);
    for (const look in SIGNS) this.#notable(byLook.get(look) ?? [], look);
    this.#successions(chosen);
    if (chosen) this.#outline(chosen);
  }

  timeAt(x) {
    return this.#from + x / this.#scale;
  }

  /** The attempt at a point or, failing that, within `slack` pixels of it. */
  attemptAt(x, y, slack = 0) {
    return this.#near(x, y, 1) ?? this.#near(x, y, slack);
  }

  #near(x, y, slack) {
    const within = (at, start, size) => at >= start - slack && at <= start + size + slack;
    const covers = (attempt) => {
      const box = this.#box(attempt, MIN_NOTABLE_WIDTH);
      return within(x, box.x, box.width) && within(y, box.y, box.height);
    };
    const time = this.timeAt(x - slack);
    const lanes = [...this.#tops.keys()].flatMap((band) => band.lanes);
    return (
      this.#attempts.notable.findLast(covers) ??
      lanes.map((lane) => lane[firstEndingAfter(lane, time)]).find((at) => at && covers(at))
    );
  }

  /** Fits the canvas to its width and its lanes, clears it, and gives its height. */
  #resize() {
    const bands = [...this.#attempts.bands.values()];
    bands.sort((a, b) => a.executor.localeCompare(b.executor, 'en', { numeric: true }));
    const lanes = bands.reduce((total, band) => total + band.height, 0);
    this.#laneHeight = Math.max(2, Math.min(22, Math.floor(LANES_HEIGHT / lanes)));
    let height = AXIS_HEIGHT;
    this.#tops.clear();
    for (const band of bands) {
      this.#tops.set(band, height + LABEL_HEIGHT);
      height += LABEL_HEIGHT + band.height * this.#laneHeight + BAND_GAP;
    }
    this.#width = this.#canvas.clientWidth;
    this.#canvas.style.height = `${height}px`;
    this.#canvas.width = Math.round(this.#width * devicePixelRatio);
    this.#canvas.height = Math.round(height * devicePixelRatio);
    const style = getComputedStyle(this.#canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    this.#colours = Object.fromEntries([
      ...['text', 'muted', 'line', 'surface'].map((name) => [name, colour(name)]),
      ...Object.keys(SIGNS).map((look) => [look, colour(`attempt-${look}`)]),
    ]);
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    this.#pen.font = `11px ${style.fontFamily}`;
    this.#pen.textBaseline = 'middle';
    return height;
  }

  #axis(to, height) {
    const least = TICK_PIXELS / this.#scale;
    const hour = TICK_MILLIS.at(-1);
    const step = TICK_MILLIS.find((each) => each >= least) ?? Math.ceil(least / hour) * hour;
    for (let time = Math.ceil(this.#from / step) * step; time < to; time += step) {
      const x = Math.round(this.#x(time));
      this.#pen.fillStyle = this.#colours.line;
      this.#pen.fillRect(x, 4, 1, height);
      this.#pen.fillStyle = this.#colours.muted;
      const label = step < 30_000 && time >= 1000 ? `${time / 1000} s` : duration(time);
      if (x + 4 + this.#pen.measureText(label).width > this.#width) return;
      this.#pen.fillText(label, x + 4, AXIS_HEIGHT / 2);
    }
  }

  #x(time) {
    return (time - this.#from) * this.#scale;
  }

  #box({ start, end, band, lane }, minWidth) {
    const x = Math.max(-2, Math.min(this.#x(start), this.#x(this.#attempts.span) - minWidth));
    const width = Math.min(this.#width + 2, this.#x(end)) - x;
    return {
      x,
      y: this.#tops.get(band) + lane * this.#laneHeight,
      width: Math.max(minWidth, width > 4 ? width - 1 : width),
      height: this.#laneHeight - (this.#laneHeight > 8 ? 2 : this.#laneHeight > 3 ? 1 : 0),
    };
  }

  /** Draws an attempt, then skips all that end within the pixels just covered. */
  #lane(lane) {
    this.#pen.fillStyle = this.#colours.succeeded;
    for (let index = firstEndingAfter(lane, this.#from - 1); index < lane.length;) {
      const attempt = lane[index];
      if (this.#x(attempt.start) > this.#width) return;
      const { x, y, width, height } = this.#box(attempt, 1);
      if (this.#x(attempt.end) >= 0)
        this.#pen.fillRect(Math.round(x), y, Math.round(width), height);
      const covered = this.timeAt(Math.round(x) + Math.round(width));
      index = Math.max(index + 1, firstEndingAfter(lane, covered));
    }
  }

  #notable(attempts, look) {
    const pen = this.#pen;
    const coveredUntil = new Map();
    for (const attempt of attempts) {
      if (this.#x(attempt.end) < 0 || this.#x(attempt.start) > this.#width) continue;
      const { x, y, width, height } = this.#box(attempt, MIN_NOTABLE_WIDTH);
      if (x + width < coveredUntil.get(y) + 1) continue;
      coveredUntil.set(y, x + width);
      pen.fillStyle = this.#colours[look];
      pen.fillRect(x, y, width, height);
      const named = `${SIGNS[look]} partition ${attempt.partition}`;
      if (height < 10) continue;
      if (width >= 12) {
        pen.fillStyle = this.#colours.surface;
        const fits = width > 40 && pen.measureText(named).width + 10 < width;
        pen.fillText(fits ? named : SIGNS[look], Math.max(0, x) + 3, y + height / 2 + 0.5);
      } else if (look !== 'running') {
        pen.fillText(SIGNS[look], x + width + 1, y + height / 2 + 0.5);
      }
    }
  }

  /** Joins each attempt to the next at its task; where those are many, only the chosen task's. */
  #successions(chosen) {
    const { successions } = this.#attempts;
    const pen = this.#pen;
    pen.strokeStyle = this.#colours.text;
    pen.setLineDash([2, 3]);
    pen.beginPath();
    for (const [before, after] of successions) {
      if (successions.length > MAX_SUCCESSIONS && before.partition !== chosen?.partition) continue;
      const middle = (attempt) => this.#box(attempt, 0).y + this.#laneHeight / 2 - 1;
      pen.moveTo(this.#x(Math.min(before.end, after.start)), middle(before));
      pen.lineTo(this.#x(after.start), middle(after));
    }
    pen.stroke();
    pen.setLineDash([]);
  }

  #outline(attempt) {
    if (this.#x(attempt.end) < 0) return;
    const { x, y, width, height } = this.#box(attempt, MIN_NOTABLE_WIDTH);
    this.#pen.strokeStyle = this.#colours.text;
    this.#pen.lineWidth = 2;
    this.#pen.strokeRect(x - 1, y - 1, width + 2, height + 2);
  }
}
