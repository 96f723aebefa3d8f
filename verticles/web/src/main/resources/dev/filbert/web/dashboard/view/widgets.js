// The pieces that several pages share.
import { h } from './dom.js';
import { count, splitCallSite } from './format.js';

/** A state has a shape and a word as well as a colour. */
export const badge = (state, label = state) => h('span.badge', { class: state }, label);

export const share = (part, whole) => `${whole > 0 ? Math.min(100, (100 * part) / whole) : 0}%`;

export function meter(part, whole, label, tone) {
  return h(
    'span.meter',
    {
      class: tone,
      role: 'progressbar',
      'aria-label': label,
      'aria-valuenow': part,
      'aria-valuemax': whole,
    },
    h('span', { style: { width: share(part, whole) } }),
  );
}

export function progress({ done, total }, state) {
  return h(
    'span.gauge',
    meter(done, total, 'Tasks done', state),
    h('span', `${count(done)} / ${count(total)}`),
  );
}

export function callSite(text) {
  const [operator, place] = splitCallSite(text);
  return h('span.call-site', h('b', operator), place && [' ', h('code', place)]);
}

export const digest = (hex) => hex && h('code', { title: hex }, hex.slice(0, 12));

/** A message of any length, of which a few lines show until it is scrolled. */
export const excerpt = (text) => text && h('div.excerpt.muted', text);

export function heading({ trail = [], title, state, actions }) {
  return h(
    'div.heading',
    trail.length > 0 &&
      h(
        'nav.trail',
        { 'aria-label': 'Breadcrumb' },
        trail.map(([href, label]) => h('a', { href }, label)),
      ),
    h('h1', title),
    state,
    h('div.actions', actions),
  );
}

/** Pairs of a label and a value; a pair without a value is left out. */
export function facts(...pairs) {
  return h(
    'dl.facts',
    pairs.map(([label, value]) => (value ? h('div', h('dt', label), h('dd', value)) : null)),
  );
}

export function panel({ id, title, aside }, ...content) {
  return h('section.panel', { id, key: id }, h('header', h('h2', title), aside), content);
}

/** Columns are `[title, cell(row), class]`. Those of class `extra` go in a narrow window. */
export function table(columns, rows, props = (row) => ({ key: row.id })) {
  const head = ([title, , name]) => h('th', { class: name, scope: 'col' }, title);
  const cells = (row) => columns.map(([, cell, name]) => h('td', { class: name }, cell(row)));
  return h(
    'div.scroller',
    h(
      'table',
      h('thead', h('tr', columns.map(head))),
      h(
        'tbody',
        rows.map((row, index) => h('tr', props(row, index), cells(row))),
      ),
    ),
  );
}

export const empty = (title, ...hint) => h('div.empty', h('p', h('strong', title)), h('p', hint));

export const notice = (tone, ...content) => h('p.notice', { class: tone }, content);

/** A problem beside what was last known. A lost connection has a notice of its own. */
export const trouble = (problem) => (problem?.status ? notice('failed', problem.message) : null);

/** A problem in place of a page that never loaded. */
export const unavailable = (what, problem) =>
  empty(
    `Cannot show ${what}`,
    problem.message,
    ' ',
    problem.passing ? 'Trying again…' : h('a', { href: '#/runs' }, 'See all runs'),
  );
