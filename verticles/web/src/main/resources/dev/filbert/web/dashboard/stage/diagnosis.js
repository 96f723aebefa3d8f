// Reads a stage's metrics as an engineer would, and says what stands out and what to do about it.
// A fact holds only what was measured. Where that fits several causes, the advice names them all.
import { cluster } from '../client/cluster.js';
import { elapsed } from '../client/connection.js';
import { h } from '../view/dom.js';
import { bytes, count, duration, nanos, percent, plural } from '../view/format.js';
import { spill } from './spill.js';

/** Time below this is not worth anyone's attention, whatever its share. */
const NOTICEABLE_NANOS = 100e6;

/** The first tasks of a JVM are slow for a while by themselves, as their code is compiled. */
const LONG_NANOS = 1e9;

const LARGE_SHARE = 0.25;
const IDLE_SHARE = 0.1;
const SKEW_RATIO = 2;
const MIN_SKEWED_RECORDS = 1000;
const STRAGGLER_RATIO = 3;
const MANY_TASKS = 5000;
const TINY_TASK_NANOS = 2e6;

/** How long an attempt may take before it is a straggler. */
export function stragglerMillis({ measured, metrics }) {
  if (measured === 0) return Infinity;
  const { median } = metrics.runNanos;
  return Math.max(STRAGGLER_RATIO * median, median + NOTICEABLE_NANOS) / 1e6;
}

/** How long a stage has run, without the time between its end and a recomputation. */
export const stageMillis = (stage) => Math.max(0, elapsed(stage) - (stage.idleMillis ?? 0));

/**
 * Gives `[{ kind, fact, advice }]`, the likeliest cause first. A `grave` one keeps the stage from
 * finishing, and a `minor` one has cost no time that anyone would notice.
 */
export function diagnose(stage) {
  const ofTime = [skew, straggler, spill, gaveUp, garbageCollection, fetchWait, waiting, tinyTasks];
  return [failure, stuck, stillRunning, recomputed, ...(stage.measured > 0 ? ofTime : []), retries]
    .map((check) => check(stage))
    .filter(Boolean)
    .sort((a, b) => Boolean(a.minor) - Boolean(b.minor));
}

export function findingList(findings) {
  const item = ({ kind, fact, advice, grave }) =>
    h(
      'li',
      { key: kind, class: grave && 'grave', 'data-kind': kind },
      h('span.kind', kind),
      h('p', h('bdi', fact), ' ', h('span.muted', advice)),
    );
  return h('ul.findings', findings.map(item));
}

const sentence = (text) => (/[.!?…]$/.test(text) ? text : `${text}.`);
const where = ({ partition, executor }) => `partition ${partition} on ${executor}`;
const shareOfTime = (metrics, name) => metrics[name].sum / metrics.runNanos.sum;

const takesMuchTime = (metrics, name) =>
  metrics[name].sum >= NOTICEABLE_NANOS && shareOfTime(metrics, name) >= LARGE_SHARE;

function failure({ failing, failed }) {
  if (!failing) return null;
  return {
    kind: 'Failed',
    grave: true,
    fact: `The attempt at ${where(failing)} did not succeed: ${sentence(failing.reason)}`,
    advice: failed > 1 && `It is the last of ${count(failed)} that failed or were lost.`,
  };
}

function stuck({ stuck: attempt }) {
  if (!attempt) return null;
  return {
    kind: 'Stuck',
    grave: true,
    fact: `The attempt at ${where(attempt)} was killed, but has not stopped, and keeps its core.`,
    advice: 'Have long loops check TaskContext.isKilled(), and let an interrupt end the function.',
  };
}

function stillRunning(stage) {
  const { oldest, measured, metrics } = stage;
  const millis = oldest ? elapsed(oldest) : 0;
  if (millis < Math.max(stragglerMillis(stage), LONG_NANOS / 1e6)) return null;
  const read = ` It has read ${plural(oldest.recordsRead, 'record')}, against a median of `;
  return {
    kind: 'Still running',
    fact:
      `The attempt at ${where(oldest)} has run for ${duration(millis)}, and the median of ` +
      `${plural(measured, 'finished task')} took ${nanos(metrics.runNanos.median)}.` +
      (oldest.recordsRead > 0 ? `${read}${count(metrics.recordsRead.median)}.` : ''),
    advice: 'If it hangs, kill the attempt and it is tried again.',
  };
}

function recomputed({ recomputed: tasks, repeats, lostFrom }) {
  if (tasks === 0) return null;
  const losses = cluster.state?.lost.filter(({ id }) => lostFrom.includes(id)) ?? [];
  return {
    kind: 'Recomputed',
    fact: [
      `The output of ${plural(tasks, 'finished task')} was needed again.`,
      ...losses.map(({ id, reason }) => `Executor ${id} was lost: ${sentence(reason)}`),
    ].join(' '),
    advice:
      repeats.measured > 0 &&
      `${plural(repeats.measured, 'repeat')} took ${nanos(repeats.metrics.runNanos.sum)}. ` +
        'The other figures count each task once.',
  };
}

function skew({ largest, measured, metrics, omitted, total }) {
  const { recordsRead, runNanos } = largest.metrics;
  const ofOthers = (name) => (metrics[name].sum - largest.metrics[name]) / (measured - 1);
  const least = Math.max(MIN_SKEWED_RECORDS, SKEW_RATIO * ofOthers('recordsRead'));
  // The sums lack the attempts that were not kept.
  if (measured < 2 || omitted > 0 || recordsRead < least) return null;
  const { sum } = metrics.recordsRead;
  const { hotKey } = largest;
  // A key that is written from right to left must not turn the figures after it around.
  const name = hotKey?.text === undefined ? 'One key' : ['The key “', h('bdi', hotKey.text), '”'];
  const minor = runNanos - ofOthers('runNanos') < NOTICEABLE_NANOS;
  let advice = 'Spread the records more evenly, such as by a repartition before the costly step.';
  if (hotKey?.records >= recordsRead / 2) {
    advice = 'More partitions do not divide a key: filter it out, combine it earlier, or split it.';
  }
  return {
    kind: 'Skew',
    minor,
    fact: [
      `Partition ${largest.partition} holds ${count(recordsRead)} of ${plural(sum, 'record')} `,
      `(${percent(recordsRead / sum)}) in `,
      `${plural(measured, measured < total ? 'finished partition' : 'partition')}. `,
      hotKey && [name, ` has about ${percent(hotKey.records / sum)} of them all. `],
      `It took ${nanos(runNanos)}, against an average of ${nanos(ofOthers('runNanos'))} elsewhere.`,
    ],
    advice: minor ? 'That cost little time here.' : advice,
  };
}

function straggler(stage) {
  const { slowest, largest, metrics } = stage;
  const { runNanos, recordsRead } = slowest.metrics;
  if (runNanos < Math.max(stragglerMillis(stage) * 1e6, LONG_NANOS)) return null;
  if (slowest.partition === largest.partition && skew(stage)) return null;
  const least = Math.max(MIN_SKEWED_RECORDS, SKEW_RATIO * metrics.recordsRead.median);
  return {
    kind: 'Straggler',
    fact:
      `The attempt at ${where(slowest)} took ${nanos(runNanos)} for ` +
      `${plural(recordsRead, 'record')}, against medians of ${nanos(metrics.runNanos.median)} ` +
      `and ${count(metrics.recordsRead.median)}.`,
    advice:
      recordsRead >= least
        ? 'It has more records than most, so spread them more evenly first.'
        : 'Look for costly records, something that it waited for, or a slow machine.',
  };
}

function gaveUp({ plan, metrics }) {
  const notes = plan.filter((note) => note.gaveUp);
  if (notes.length === 0) return null;
  return {
    kind: 'Optimiser',
    minor: metrics.runNanos.sum < NOTICEABLE_NANOS,
    fact:
      notes.map(({ callSite, text }) => `${callSite} ${sentence(text)} `).join('') +
      `Tasks read ${bytes(metrics.bytesRead.sum)}, and took ${nanos(metrics.runNanos.sum)} in all.`,
    advice: 'explain() shows, without running a job, whether a change removes that.',
  };
}

function garbageCollection({ metrics }) {
  if (!takesMuchTime(metrics, 'gcNanos')) return null;
  return {
    kind: 'GC',
    fact: `${percent(shareOfTime(metrics, 'gcNanos'))} of task time went to garbage collection.`,
    advice:
      'That counts all work in the executor’s JVM. Give it a larger heap, cache less, or keep ' +
      'fewer objects alive in functions.',
  };
}

function fetchWait({ metrics }) {
  if (!takesMuchTime(metrics, 'fetchWaitNanos')) return null;
  const part = percent(shareOfTime(metrics, 'fetchWaitNanos'));
  return {
    kind: 'Fetch wait',
    fact: `${part} of task time went to waiting for data from other executors.`,
    advice: 'Filter or combine before the shuffle, or check the network and those executors.',
  };
}

function waiting({ metrics }) {
  const known = ['cpuNanos', 'gcNanos', 'fetchWaitNanos'];
  const busy = known.reduce((all, name) => all + shareOfTime(metrics, name), 0);
  if (metrics.runNanos.sum < LONG_NANOS || busy > IDLE_SHARE) return null;
  return {
    kind: 'Little CPU',
    fact:
      `Tasks used ${nanos(metrics.cpuNanos.sum)} of CPU in ${nanos(metrics.runNanos.sum)} ` +
      'of task time.',
    advice:
      'They waited for I/O, a lock, a sleep or another thread, or for a processor on a busy ' +
      'machine. These figures cannot tell which.',
  };
}

function tinyTasks({ total, measured, metrics: { runNanos } }) {
  if (measured < MANY_TASKS || runNanos.p95 > TINY_TASK_NANOS) return null;
  return {
    kind: 'Tiny tasks',
    fact: `The stage has ${count(total)} tasks, and the median one took ${nanos(runNanos.median)}.`,
    advice: 'Each has a fixed cost to schedule: use fewer partitions.',
  };
}

function retries({ retried, failed }) {
  if (!retried) return null;
  return {
    kind: 'Retries',
    fact:
      `${plural(failed, 'attempt')} did not succeed. The last was at ${where(retried)}: ` +
      sentence(retried.reason),
    advice: 'That task has succeeded since.',
  };
}
