// Each execution of a run's program: how it ended, which code it ran, and what it did not repeat.
import { elapsed } from '../client/connection.js';
import { h } from '../view/dom.js';
import { count, duration, moment, plural } from '../view/format.js';
import { badge, callSite, digest, excerpt, panel, table } from '../view/widgets.js';

const COLUMNS = [
  ['Try', (each) => each.number, 'number'],
  ['State', (each) => badge(each.state)],
  ['What happened', outcome, 'wide prose'],
  ['Code', (each) => digest(each.code), 'extra'],
  ['Host', (each) => each.host, 'extra'],
  ['Started', (each) => moment(each.started), 'number extra'],
  // A lost try's end is when its loss was noticed.
  ['Duration', (each) => (each.state === 'lost' ? '–' : duration(elapsed(each))), 'number extra'],
];

export function tries(run) {
  if (!run.tries || (run.tries.length === 1 && run.state !== 'queued')) return null;
  const aside = run.try > run.tries.length && h('span.muted', `${run.tries.length} of ${run.try}`);
  return panel(
    { id: 'tries', title: 'Tries', aside },
    table(COLUMNS, run.tries.toReversed(), ({ number }) => ({ key: number })),
  );
}

function outcome({ error, jobCount, reused, reusedCount }) {
  const more = reusedCount - reused.length;
  return [
    jobCount !== undefined && h('div', `Started ${plural(jobCount, 'job')}`),
    [...Map.groupBy(reused, (site) => site)].map(([site, { length }]) =>
      h('div', 'Reused ', callSite(site), length > 1 && `, ${count(length)} times`),
    ),
    more > 0 && h('div', `Reused ${count(more)} more`),
    excerpt(error?.message),
  ];
}
