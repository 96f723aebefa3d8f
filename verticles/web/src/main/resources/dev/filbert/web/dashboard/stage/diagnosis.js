// Reads a stage's metrics as an engineer would, and says what stands out and what to do about it.
import { h } from '../view/dom.js';
import { bytes, count, duration, nanos, percent, plural, times } from '../view/format.js';

/** Time below this is not worth anyone's attention, whatever its share. */
const NOTICEABLE_NANOS = 100e6;

/** The first tasks of a JVM are slow for a while by themselves, as their code is compiled. */
const LONG_NANOS = 1e9;

const LARGE_SHARE = 0.25;
const SKEW_RATIO = 4;
const STRAGGLER_RATIO = 3;
const MANY_TASKS = 5000;
const TINY_TASK_NANOS = 2e6;

/** How long an attempt may take before it is a straggler. */
export function stragglerMillis({ measured, metrics }) {
  if (measured < 3) return Infinity;
  const { median } = metrics.runNanos;
  return Math.max(STRAGGLER_RATIO * median, median + NOTICEABLE_NANOS) / 1e6;
}

/** Gives `[{ kind, fact, advice }]`, the likeliest cause first. */
export function diagnose(stage, running = []) {
  const checks = [skewOrStraggler, spill, garbageCollection, fetchWait, offProcessor, tinyTasks];
  return [
    holdingUp(stage, running),
    ...(stage.measured > 0 ? checks.map((check) => check(stage)) : []),
    repeatedWork(stage),
    optimised(stage),
  ].filter(Boolean);
}

export function findingList(findings) {
  const item = ({ kind, fact, advice }) =>
    h('li', { key: kind }, h('span.kind', kind), h('p', fact, ' ', h('span.muted', advice)));
  return h('ul.findings', findings.map(item));
}

const shareOfTime = (metrics, name) => metrics[name].sum / metrics.runNanos.sum;

const takesMuchTime = (metrics, name) =>
  metrics[name].sum >= NOTICEABLE_NANOS && shareOfTime(metrics, name) >= LARGE_SHARE;

function holdingUp(stage, running) {
  const [oldest] = running;
  if (!oldest || oldest.millis < Math.max(stragglerMillis(stage), LONG_NANOS / 1e6)) return null;
  return {
    kind: 'Still running',
    fact:
      `Partition ${oldest.partition} has run for ${duration(oldest.millis)} on ` +
      `${oldest.executor}, and the median task took ${nanos(stage.metrics.runNanos.median)}.`,
    advice: 'If it is stuck, kill the attempt and it is tried again.',
  };
}

const skewOrStraggler = (stage) => skew(stage) ?? straggler(stage);

function skew({ largest, measured, metrics, done, total }) {
  const { recordsRead, runNanos } = largest.metrics;
  const { sum } = metrics.recordsRead;
  const others = (sum - recordsRead) / (measured - 1);
  const uneven = measured > 1 && recordsRead >= SKEW_RATIO * Math.max(1, others);
  if (!uneven || runNanos < NOTICEABLE_NANOS) return null;
  const part = recordsRead / sum;
  const amount =
    part >= 0.5
      ? `holds ${percent(part)} of the records${done < total ? ' read so far' : ''}`
      : `holds ${times(recordsRead / others)} as many records as the others do on average`;
  return {
    kind: 'Skew',
    fact:
      `Partition ${largest.partition} ${amount}, and took ${nanos(runNanos)} ` +
      `against a median of ${nanos(metrics.runNanos.median)}.`,
    advice:
      largest.metrics.shuffleBytesRead > 0
        ? 'The shuffle that it reads has a very common key: combine it earlier, or split it.'
        : 'Split the input more evenly, or repartition before the costly step.',
  };
}

function straggler(stage) {
  const { partition, executor, metrics } = stage.slowest;
  if (metrics.runNanos < Math.max(stragglerMillis(stage) * 1e6, LONG_NANOS)) return null;
  return {
    kind: 'Straggler',
    fact:
      `Partition ${partition} took ${nanos(metrics.runNanos)} on ${executor}, ` +
      `against a median of ${nanos(stage.metrics.runNanos.median)}.`,
    advice:
      metrics.recordsRead > 2 * stage.metrics.recordsRead.median
        ? 'It also has more records than most: spread the data more evenly.'
        : 'Its size does not explain that: look for costly records, or a slow machine.',
  };
}

function spill({ metrics: { spilledBytes } }) {
  if (spilledBytes.sum === 0) return null;
  return {
    kind: 'Spill',
    fact: `Tasks ran out of working memory and spilled ${bytes(spilledBytes.sum)} to disk.`,
    advice: 'Use more partitions, or raise executor.memory.',
  };
}

function garbageCollection({ metrics }) {
  if (!takesMuchTime(metrics, 'gcNanos')) return null;
  return {
    kind: 'GC',
    fact: `${percent(shareOfTime(metrics, 'gcNanos'))} of task time went to garbage collection.`,
    advice: 'Give executors a larger heap, cache less, or keep fewer objects alive in functions.',
  };
}

function fetchWait({ metrics }) {
  if (!takesMuchTime(metrics, 'fetchWaitNanos')) return null;
  const part = percent(shareOfTime(metrics, 'fetchWaitNanos'));
  return {
    kind: 'Fetch wait',
    fact: `${part} of task time went to waiting for data from other executors.`,
    advice: 'Filter or combine before the shuffle, or check the network and the executors’ disks.',
  };
}

function offProcessor({ metrics }) {
  const known = ['cpuNanos', 'gcNanos', 'fetchWaitNanos'];
  const rest = known.reduce((left, name) => left - shareOfTime(metrics, name), 1);
  if (metrics.runNanos.sum < LONG_NANOS || rest < 1 - LARGE_SHARE) return null;
  return {
    kind: 'Blocked',
    fact: `Tasks were off the processor for ${percent(rest)} of their time.`,
    advice: 'A function waits for I/O, a lock or a sleep, or the machine is overloaded.',
  };
}

function tinyTasks({ total, metrics: { runNanos } }) {
  if (total < MANY_TASKS || runNanos.p95 > TINY_TASK_NANOS) return null;
  return {
    kind: 'Tiny tasks',
    fact: `The stage has ${count(total)} tasks, and the median one took ${nanos(runNanos.median)}.`,
    advice: 'Starting them costs more than their work: use fewer partitions.',
  };
}

function optimised({ joins = [], skipped = {} }) {
  const facts = [
    ...joins,
    skipped.files > 0 && `Skipped ${plural(skipped.files, 'file')}`,
    skipped.rowGroups > 0 && `Skipped ${plural(skipped.rowGroups, 'row group')}`,
    skipped.rows > 0 && `Dropped ${plural(skipped.rows, 'row')} that a join had no key for`,
  ].filter(Boolean);
  if (facts.length === 0) return null;
  return { kind: 'Optimiser', fact: `${facts.join('. ')}.`, advice: 'explain() shows the plan.' };
}

function repeatedWork({ recomputed, failed, state }) {
  if (recomputed > 0) {
    return {
      kind: 'Recomputed',
      fact: `${plural(recomputed, 'finished task')} had to run again, as output was lost.`,
      advice: 'The Executors page gives the reason for each loss.',
    };
  }
  if (failed === 0 || state === 'stopped') return null;
  return {
    kind: 'Retries',
    fact: `${plural(failed, 'attempt')} failed, so work was repeated.`,
    advice: 'The stage’s list of failed attempts gives the reasons.',
  };
}
