import { get } from '../client/api.js';
import { elapsed } from '../client/connection.js';
import { poll } from '../client/poll.js';
import { runLink } from '../router.js';
import { h } from '../view/dom.js';
import { count, duration, moment } from '../view/format.js';
import { badge, empty, excerpt, heading, progress, table, trouble } from '../view/widgets.js';

const STATES = ['running', 'queued', 'succeeded', 'failed', 'cancelled'];
const FIELDS = ['state', 'program', 'since', 'until', 'cursor'];

const COLUMNS = [
  ['Run', name, 'wide'],
  ['State', (run) => badge(run.state)],
  ['Tasks', (run) => progress(run.progress, run.state), 'extra'],
  ['Jobs', (run) => count(run.jobCount), 'number extra'],
  ['Submitted', (run) => moment(run.submitted), 'number extra'],
  ['Duration', (run) => (run.started ? duration(elapsed(run)) : '–'), 'number extra'],
];

export function runsPage({ draw, signal, query }) {
  const [state, program, since, until, cursor] = FIELDS.map((field) => query.get(field));
  const wanted = { state, program, since, until };
  const link = (changes) => `#/runs${search({ ...wanted, ...changes })}`;
  let page;
  let programs = [];

  const load = async () => {
    page = await get(`runs${search({ ...wanted, cursor })}`);
  };

  const filter = (to) =>
    h('a', { href: link({ state: to }), 'aria-current': to === state && 'true' }, to ?? 'all');

  const pager = (label, to) => h('a', { href: link({ cursor: to }) }, label);

  function submit(event) {
    event.preventDefault();
    const fields = event.target.elements;
    const time = ({ value }) => value && new Date(value).getTime();
    const times = { since: time(fields.since), until: time(fields.until) };
    location.hash = link({ program: fields.program.value.trim(), ...times });
  }

  function searchForm() {
    const field = (label, props) => h('label.field', h('small', label), h('input', props));
    const option = ({ name }) => h('option', { value: name });
    return h(
      'form.search',
      { role: 'search', onsubmit: submit },
      field('Program', { name: 'program', value: program, list: 'programs', autocomplete: 'off' }),
      h('datalist', { id: 'programs' }, programs.map(option)),
      field('Submitted since', { name: 'since', type: 'datetime-local', value: localTime(since) }),
      field('Before', { name: 'until', type: 'datetime-local', value: localTime(until) }),
      h('button', 'Search'),
    );
  }

  // The names are only suggestions, so the list does without them.
  get('programs').then((all) => ({ programs } = all), () => {});
  poll(signal, load, (problem) =>
    draw(
      'Runs',
      heading({
        title: 'Runs',
        actions: h('nav.tabs', { 'aria-label': 'State' }, [null, ...STATES].map(filter)),
      }),
      searchForm(),
      trouble(problem),
      page && h('section.panel', page.runs.length > 0 ? table(COLUMNS, page.runs) : nothing(query)),
      h('p.pager', cursor && pager('Newest runs'), page?.next && pager('Older runs', page.next)),
    ),
  );
}

/** As an input for a date and a time takes it. */
function localTime(epochMillis) {
  const offset = new Date(Number(epochMillis)).getTimezoneOffset() * 60_000;
  return epochMillis && new Date(epochMillis - offset).toJSON()?.slice(0, 16);
}

function search(fields) {
  const given = Object.entries(fields).filter(([, value]) => value);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

function name(run) {
  const why = run.state === 'failed' ? run.error?.message : (run.cancelReason ?? run.waiting);
  return [
    h('a.name', { href: runLink(run.id) }, run.name || run.id),
    excerpt(why ?? h('code', run.id)),
  ];
}

function nothing(query) {
  return query.size > 0
    ? empty('No runs match', h('a', { href: '#/runs' }, 'See all runs'))
    : empty(
        'No runs yet',
        [h('a', { href: '#/start' }, 'Start a program'), ', or send one with '],
        [h('code', 'filbert submit'), '. It appears here at once.'],
      );
}
