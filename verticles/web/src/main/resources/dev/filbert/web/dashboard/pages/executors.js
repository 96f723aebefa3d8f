import { get, send } from '../client/api.js';
import { cluster } from '../client/cluster.js';
import { poll } from '../client/poll.js';
import { h } from '../view/dom.js';
import { bytes, count, duration, moment } from '../view/format.js';
import { askingButton } from '../view/stop-button.js';
import {
  badge,
  empty,
  excerpt,
  heading,
  meter,
  notice,
  panel,
  table,
  trouble,
} from '../view/widgets.js';

const identity = ({ id, host }) => [h('code.name', id), h('div.muted', host)];

const usage = (label, used, most, format) =>
  h('span.gauge', meter(used, most, label, 'running'), `${format(used)} / ${format(most)}`);

const LIVE = [
  ['Executor', (e) => [identity(e), excerpt(e.resting)], 'wide'],
  ['State', state],
  ['Cores busy', (e) => usage('Cores busy', Math.min(e.running, e.cores), e.cores, count)],
  ['Heap', ({ metrics: m }) => usage('Heap', m.heapUsed, m.heapMax, bytes)],
  ['Storage', ({ metrics: m }) => usage('Storage', m.storageUsed, m.storageMax, bytes), 'extra'],
  ['Cached', ({ metrics }) => bytes(metrics.cacheBytes), 'number extra'],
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

const SHARED = [
  ['Dataset', ({ name, version }) => [h('span.name', name), excerpt(h('code', version))], 'wide'],
  ['Size', (dataset) => bytes(dataset.bytes), 'number'],
  ['Partitions', partitions, 'number'],
  ['Built', (dataset) => moment(dataset.built), 'number extra'],
  ['Last used', (dataset) => moment(dataset.lastUsed), 'number extra'],
  [h('span.unseen', 'Actions'), dropButton],
];

export function executorsPage({ draw, signal }) {
  let datasets = [];
  let problem;
  const redraw = () =>
    draw(
      'Executors',
      heading({ title: 'Executors' }),
      trouble(cluster.problem ?? problem),
      cluster.state && panels(cluster.state),
      datasets.length > 0 &&
        panel(
          { id: 'shared', title: 'Shared datasets' },
          table(SHARED, datasets, ({ name, version }) => ({ key: `${name} ${version}` })),
        ),
    );
  const load = async () => {
    ({ datasets } = await get('shared'));
  };
  poll(signal, load, (latest) => {
    problem = latest;
    redraw();
  });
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

function partitions({ partitions: all, missingPartitions: missing }) {
  return [count(all), missing > 0 && h('div.muted', `${count(missing)} missing`)];
}

function dropButton({ name }) {
  const consequence = 'Runs that use it keep it until they end. The next one builds it again.';
  const act = () => send('DELETE', `shared/${encodeURIComponent(name)}`);
  return askingButton({ verb: 'Drop', what: name, short: true, consequence, act });
}

function state({ stuckCores, draining, resting, running }) {
  if (stuckCores > 0) return badge('failed', `${count(stuckCores)} stuck`);
  if (draining) return badge('cancelled', 'leaving');
  if (resting) return badge('warning', 'resting');
  return running > 0 ? badge('running', 'busy') : badge('pending', 'idle');
}
