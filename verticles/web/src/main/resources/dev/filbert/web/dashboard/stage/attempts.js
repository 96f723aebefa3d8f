// A stage's attempts, read a page at a time and only once, and arranged for drawing.
import { get } from '../client/api.js';
import { connection } from '../client/connection.js';

const SLOWEST_KEPT = 50;
const MAX_LANES = 256;

/**
 * One executor's attempts, in lanes that stand for its cores. A lane's attempts are in order of
 * time, so what is at a pixel is found by bisection, however many there are.
 */
class Band {
  lanes = [];
  height = 1;

  constructor(executor) {
    this.executor = executor;
  }

  /** Takes attempts in the order of their ends. */
  add(attempt) {
    attempt.lane = bestLane(this.#ends(), attempt.start);
    (this.lanes[attempt.lane] ??= []).push(attempt);
  }

  placeRunning(attempts) {
    const ends = this.#ends();
    for (const attempt of attempts) {
      attempt.lane = bestLane(ends, attempt.start);
      ends[attempt.lane] = Infinity;
    }
    // It never shrinks, so that the page below stays where it is.
    this.height = Math.max(this.height, ends.length);
  }

  #ends() {
    return this.lanes.map((lane) => lane.at(-1).end);
  }
}

/** The lane that became free last, which leaves the others for attempts that began earlier. */
function bestLane(ends, start) {
  let best = -1;
  ends.forEach((end, lane) => {
    if (end <= start && (best < 0 || end > ends[best])) best = lane;
  });
  return best >= 0 ? best : Math.min(ends.length, MAX_LANES - 1);
}

/** The index of a lane's first attempt that ends after `time`. */
export function firstEndingAfter(lane, time) {
  let low = 0;
  for (let high = lane.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (lane[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class Attempts {
  #next;
  #ended;

  /** By executor. */
  bands;

  /** Longest first, as is `slowest`. */
  running;
  slowest;

  /** Failed, lost, killed and stuck, the latest first. */
  unsuccessful;

  /** All that are not plain successes, each with a `look`. */
  notable;

  /** Pairs of an attempt and the next one at the same task. */
  successions;

  /** Milliseconds from the stage's start to the end of its last attempt. */
  span = 1;
  omitted = 0;

  constructor() {
    this.#clear();
  }

  get size() {
    return this.#ended.length + this.running.length;
  }

  /** Reads what has happened since the last call. */
  async load(stagePath, signal) {
    let page;
    do {
      page = await get(`${stagePath}/attempts?from=${this.#next}&limit=5000`);
      if (page.next < this.#next) {
        this.#clear();
        page.more = true;
      } else {
        this.add(page);
      }
    } while (page.more && !signal.aborted);
    connection.setNow(page.now);
  }

  add(page) {
    const ended = this.#read(page, page.ended).sort((a, b) => a.end - b.end);
    for (const attempt of ended) {
      attempt.band.add(attempt);
      this.#ended.push(attempt);
    }
    this.slowest = [...this.slowest, ...ended.filter(({ state }) => state === 'succeeded')]
      .sort((a, b) => b.millis - a.millis)
      .slice(0, SLOWEST_KEPT);
    this.running = this.#read(page, page.running).sort((a, b) => a.start - b.start);
    for (const band of this.bands.values()) {
      band.placeRunning(this.running.filter((attempt) => attempt.band === band));
    }
    this.#next = page.next;
    this.omitted = page.omitted;
  }

  #clear() {
    this.#next = 0;
    this.#ended = [];
    this.bands = new Map();
    this.slowest = [];
    this.running = [];
    this.settle(Infinity);
  }

  #read({ columns, executors, now, origin }, rows) {
    const at = Object.fromEntries(columns.map((name, index) => [name, index]));
    return rows.map((row) => {
      const executor = executors[row[at.executor]];
      if (!this.bands.has(executor)) this.bands.set(executor, new Band(executor));
      const start = row[at.start];
      const end = Math.max(start, row[at.end] ?? now - origin);
      this.span = Math.max(this.span, end);
      return {
        id: row[at.attempt],
        partition: row[at.partition],
        number: row[at.number],
        state: row[at.state],
        speculative: row[at.speculative],
        recordsRead: row[at.recordsRead],
        bytesRead: row[at.bytesRead],
        reason: row[at.reason],
        repeat: row[at.repeat],
        executor,
        band: this.bands.get(executor),
        start,
        end,
        millis: end - start,
        lane: 0,
        look: 'succeeded',
      };
    });
  }

  /** Tells the attempts apart, once the pages are in. */
  settle(stragglerMillis) {
    const all = this.#ended.concat(this.running);
    for (const attempt of all) attempt.look = lookOf(attempt, stragglerMillis);
    this.notable = all.filter(({ look }) => look !== 'succeeded');
    this.unsuccessful = this.notable
      .filter(({ state }) => state !== 'succeeded' && state !== 'running')
      .reverse();
    // A new scheduler numbers attempts from 0 again.
    const hasSibling = ({ number, repeat, state }) => number > 0 || repeat || state === 'lost';
    const repeated = new Set(this.notable.filter(hasSibling).map(({ partition }) => partition));
    const tasks = Map.groupBy(
      all.filter(({ partition }) => repeated.has(partition)).sort((a, b) => a.start - b.start),
      ({ partition }) => partition,
    );
    this.successions = [...tasks.values()].flatMap((tries) =>
      tries.slice(1).map((attempt, index) => [tries[index], attempt]),
    );
  }
}

function lookOf({ state, speculative, number, repeat, millis }, stragglerMillis) {
  if (state === 'failed' || state === 'lost') return 'failed';
  if (state === 'killed' || state === 'stuck') return 'killed';
  if (speculative) return 'speculative';
  if (millis > stragglerMillis) return 'straggler';
  return number > 0 || repeat ? 'retry' : state;
}

/** What sets an attempt apart, in words. */
export function remarks({ state, speculative, number, repeat, look }) {
  return [
    state === 'stuck' && 'killed and stuck',
    repeat && 'repeat',
    look === 'straggler' && 'straggler',
    speculative ? 'speculative' : number > 0 && !repeat && `retry ${number}`,
  ].filter(Boolean);
}
