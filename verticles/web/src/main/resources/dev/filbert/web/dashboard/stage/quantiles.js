// How each metric is spread over a stage's tasks, each counted at its first success.
import { h } from '../view/dom.js';
import { bytes, count, nanos, plural } from '../view/format.js';
import { panel, share, table } from '../view/widgets.js';

const METRICS = [
  ['runNanos', 'Run time', nanos],
  ['cpuNanos', 'CPU time', nanos],
  ['gcNanos', 'GC time', nanos],
  ['fetchWaitNanos', 'Fetch wait', nanos],
  ['shuffleWriteNanos', 'Shuffle write time', nanos],
  ['decodeNanos', 'Decode time', nanos],
  ['resultEncodeNanos', 'Result encoding time', nanos],
  ['recordsRead', 'Records read', count],
  ['bytesRead', 'Bytes read', bytes],
  ['shuffleBytesRead', 'Shuffle read', bytes],
  ['shuffleBytesWritten', 'Shuffle written', bytes],
  ['spilledBytes', 'Spilled', bytes],
  ['peakMemoryBytes', 'Peak memory', bytes],
  ['resultBytes', 'Result size', bytes],
];

const value = (name) => (row) => row.format(row[name]);

/** Peaks at different times add up to nothing real. */
const total = (row) => row.id !== 'peakMemoryBytes' && row.format(row.sum);

const COLUMNS = [
  ['Metric', (row) => row.label],
  ['Spread', boxPlot, 'wide extra'],
  ['Min', value('min'), 'number extra'],
  ['25%', value('p25'), 'number extra'],
  ['Median', value('median'), 'number'],
  ['75%', value('p75'), 'number extra'],
  ['95%', value('p95'), 'number extra'],
  ['Max', value('max'), 'number'],
  ['Max in', (row) => row.max > row.min && `partition ${row.maxPartition}`, 'number extra muted'],
  ['Total', total, 'number'],
];

export function quantiles({ metrics, measured, repeats }) {
  const rows = METRICS.map(([id, label, format]) => ({ id, label, format, ...metrics[id] }));
  const aside = h('span.muted', `over ${plural(measured, 'finished task')}`);
  const columns = [...COLUMNS];
  if (repeats.measured > 0) {
    const title = `In ${plural(repeats.measured, 'repeat')}`;
    columns.push([title, (row) => total({ ...row, ...repeats.metrics[row.id] }), 'number']);
  }
  return panel(
    { id: 'metrics', title: 'Metrics', aside },
    table(columns, rows, ({ id, max }) => ({ key: id, class: max === 0 && 'muted' })),
  );
}

function boxPlot({ min, p25, median, p75, max }) {
  if (max === 0) return null;
  const range = (from, to) => ({ style: { left: share(from, max), width: share(to - from, max) } });
  return h(
    'span.box-plot',
    { 'aria-hidden': 'true' },
    h('span.whisker', range(min, max)),
    h('span.box', range(p25, p75)),
    h('span.median', range(median, median)),
  );
}
