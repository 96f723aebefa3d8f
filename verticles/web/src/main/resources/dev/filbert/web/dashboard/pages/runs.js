import { get } from '../client/api.js';
import { elapsed } from '../client/connection.js';
import { poll } from '../client/poll.js';
import { runLink } from '../router.js';
import { h } from '../view/dom.js';
import { count, duration, moment } from '../view/format.js';
import { badge, empty, heading, progress, table, trouble } from '../view/widgets.js';

const STATES = ['running', 'queued', 'succeeded', 'failed', 'cancelled'];

const COLUMNS = [
  ['Run', name, 'wide'],
  ['State', (run) => badge(run.state)],
  ['Tasks', (run) => progress(run.progress, run.state), 'extra'],
  ['Jobs', (run) => count(run.jobCount), 'number extra'],
  ['Submitted', (run) => moment(run.submitted), 'number extra'],
  ['Duration', (run) => (run.started ? duration(elapsed(run)) : '–'), 'number'],
];

export function runsPage({ draw, signal, query }) {
  const state = query.get('state');
  const cursor = query.get('cursor');
  let page;

  const load = async () => {
    page = await get(`runs${search({ state, cursor })}`);
  };

  const filter = (each) =>
    h(
      'a',
      { href: `#/runs${search({ state: each })}`, 'aria-current': each === state && 'true' },
      each ?? 'all',
    );

  const pager = (label, to) => h('a', { href: `#/runs${search({ state, cursor: to })}` }, label);

  poll(signal, load, (problem) =>
    draw(
      'Runs',
      heading({
        title: 'Runs',
        actions: h('nav.tabs', { 'aria-label': 'State' }, [null, ...STATES].map(filter)),
      }),
      trouble(problem),
      page && h('section.panel', page.runs.length > 0 ? table(COLUMNS, page.runs) : nothing(state)),
      h('p.pager', cursor && pager('Newest runs'), page?.next && pager('Older runs', page.next)),
    ),
  );
}

function search(fields) {
  const given = Object.entries(fields).filter(([, value]) => value);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

function name(run) {
  const why = run.state === 'failed' ? run.error?.message : run.cancelReason;
  return [
    h('a.name', { href: runLink(run.id) }, run.name || run.id),
    h('span.clipped.muted', { title: why }, why ?? h('code', run.id)),
  ];
}

function nothing(state) {
  return state
    ? empty(`No ${state} runs`, h('a', { href: '#/runs' }, 'See all runs'))
    : empty(
        'No runs yet',
        [h('a', { href: '#/start' }, 'Start a program'), ', or send one with '],
        [h('code', 'filbert submit'), '. It appears here at once.'],
      );
}
