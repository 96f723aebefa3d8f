import { cluster } from '../client/cluster.js';
import { h } from '../view/dom.js';
import { bytes, count, duration, moment } from '../view/format.js';
import { badge, empty, heading, meter, notice, panel, table, trouble } from '../view/widgets.js';

const identity = ({ id, host }) => [h('code.name', id), h('div.muted', host)];

const usage = (label, used, most, format) =>
  h('span.gauge', meter(used, most, label, 'running'), `${format(used)} / ${format(most)}`);

const LIVE = [
  ['Executor', identity, 'wide'],
  ['State', state, 'extra'],
  ['Cores busy', (e) => usage('Cores busy', Math.min(e.running, e.cores), e.cores, count)],
  ['Heap', ({ metrics: m }) => usage('Heap', m.heapUsed, m.heapMax, bytes)],
  ['Storage', ({ metrics: m }) => usage('Storage', m.storageUsed, m.storageMax, bytes), 'extra'],
  ['Cached', ({ metrics }) => bytes(metrics.cacheBytes), 'number'],
  ['On disk', ({ metrics }) => bytes(metrics.diskBytes), 'number extra'],
  ['GC time', ({ metrics }) => duration(metrics.gcMillis), 'number extra'],
];

const LOST = [
  ['Executor', identity],
  ['Reason', (loss) => loss.reason, 'wide prose'],
  ['Cores', (loss) => count(loss.cores), 'number extra'],
  ['When', (loss) => moment(loss.time), 'number'],
];

const POOLS = [
  ['Pool', (pool) => h('span.name', pool.name), 'wide'],
  ['Weight', (pool) => count(pool.weight), 'number'],
  ['Minimum share', (pool) => count(pool.minShare), 'number'],
  ['Running', (pool) => count(pool.running), 'number'],
  ['Waiting', (pool) => count(pool.waiting), 'number'],
];

export function executorsPage({ draw, signal }) {
  const redraw = () =>
    draw(
      'Executors',
      heading({ title: 'Executors' }),
      trouble(cluster.problem),
      cluster.state && panels(cluster.state),
    );
  cluster.addEventListener('change', redraw, { signal });
  redraw();
}

function panels({ connected, executors, lost, pools }) {
  return [
    !connected && notice('warning', 'No scheduler answers. Jobs wait until one leads.'),
    panel(
      { id: 'live', title: 'Live' },
      executors.length > 0
        ? table(LIVE, executors)
        : empty('No executors', 'Add one with ', h('code', 'filbert node --roles executor'), '.'),
    ),
    panel(
      { id: 'lost', title: 'Lost' },
      lost.length > 0
        ? table(LOST, lost, ({ id, time }) => ({ key: `${id} ${time}` }))
        : empty('None lost', 'An executor that crashes or leaves is listed with the reason.'),
    ),
    panel(
      { id: 'pools', title: 'Pools' },
      pools.length > 0
        ? table(POOLS, pools, ({ name }) => ({ key: name }))
        : empty('No pools in use', 'A run that names no pool has its own while it has work.'),
    ),
  ];
}

function state({ stuckCores, draining, running }) {
  if (stuckCores > 0) return badge('failed', `${count(stuckCores)} stuck`);
  if (draining) return badge('cancelled', 'leaving');
  return running > 0 ? badge('running', 'busy') : badge('pending', 'idle');
}
