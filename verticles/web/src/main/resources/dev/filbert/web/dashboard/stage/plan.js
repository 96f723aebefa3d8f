// What the optimiser made of a stage.
import { h } from '../view/dom.js';
import { plural } from '../view/format.js';
import { callSite, panel } from '../view/widgets.js';

export function plan({ plan: notes, joins, skipped: { files, rowGroups, rows } }) {
  const steps = [
    ...notes.map((note) => [callSite(note.callSite), ' ', note.text]),
    ...joins.map((join) => join.split(/(?=: [^:]*$)/)).map(([site, how]) => [callSite(site), how]),
    files + rowGroups > 0 &&
      `Skipped ${plural(files, 'file')} and ${plural(rowGroups, 'row group')}`,
    rows > 0 && `Dropped ${plural(rows, 'row')} that a join had no key for`,
  ].filter(Boolean);
  if (steps.length === 0) return null;
  const items = steps.map((step) => h('li', step));
  return panel({ id: 'plan', title: 'Plan' }, h('ul.padded', items));
}
