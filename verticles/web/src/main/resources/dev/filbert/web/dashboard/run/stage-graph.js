// A job's stages as cards that fill as tasks finish, joined by the shuffles between them.
import { stageLink } from '../router.js';
import { stageMillis } from '../stage/diagnosis.js';
import { h } from '../view/dom.js';
import { count, duration, splitCallSite } from '../view/format.js';
import { badge, empty, share } from '../view/widgets.js';
import { layOut, NODE } from './graph-layout.js';

const MAX_STAGES = 200;

const pixels = (sizes) =>
  Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, `${size}px`]));

export function stageGraph(run, job, allStages) {
  const skipped = new Set(job.skipped);
  const all = job.stages
    .filter((id) => allStages.has(id))
    .map((id) => ({ ...allStages.get(id), ...(skipped.has(id) && { state: 'skipped' }) }))
    .sort((a, b) => a.id - b.id);
  if (all.length === 0) {
    return empty('No stages', job.state === 'running' && 'It waits for the scheduler.');
  }
  const stages = aroundTheWork(all);
  const { width, height, nodes, edges } = layOut(stages);
  const edge = ({ from, to, path }) =>
    h('path', { key: `${from} ${to}`, d: path, class: skipped.has(from) && 'skipped' });
  const inReadingOrder = stages.toSorted((a, b) => {
    const [p, q] = [nodes.get(a.id), nodes.get(b.id)];
    return p.x - q.x || p.y - q.y;
  });
  return [
    h(
      'div.graph',
      { key: job.id },
      h(
        'div',
        { style: pixels({ width, height }) },
        h('svg', { width, height, 'aria-hidden': 'true' }, edges.map(edge)),
        inReadingOrder.map((stage) => card(run, job, stage, nodes.get(stage.id))),
      ),
    ),
    stages.length < all.length &&
      h('p.padded.muted', `${MAX_STAGES} of its ${count(all.length)} stages are shown.`),
  ];
}

/** Scrolls a graph that is wider than its panel to where the work is. */
export function revealWork() {
  const graph = document.querySelector('.graph');
  const stage = graph?.querySelector('.stage:is(.running, .stopped)');
  if (stage) graph.scrollLeft = stage.offsetLeft - (graph.clientWidth - NODE.width) / 2;
}

/** Of a very long job, the stages around the first that is running or has stopped. */
function aroundTheWork(stages) {
  const active = stages.findIndex(({ state }) => state === 'running' || state === 'stopped');
  const end = active < 0 ? stages.length : Math.max(MAX_STAGES, active + MAX_STAGES / 2);
  return stages.slice(0, end).slice(-MAX_STAGES);
}

function card(run, job, stage, { x, y }) {
  const [operator, place] = splitCallSite(stage.callSite);
  const ran = stage.state !== 'skipped';
  const word = stage.state === 'pending' && job.state !== 'running' ? 'not run' : stage.state;
  const recomputed = ran && stage.recomputed > 0;
  return h(
    'a.stage',
    {
      key: stage.id,
      class: `${stage.state}${recomputed ? ' recomputed' : ''}`,
      href: stageLink(run, stage.id),
      title: `Stage ${stage.id}: ${stage.callSite}`,
      style: {
        ...pixels({ left: x, top: y, ...NODE }),
        '--done': share(ran ? stage.done : 0, stage.total),
      },
    },
    h('span', h('b', operator), h('span.muted', `#${stage.id}`)),
    h('code', place),
    h(
      'span',
      badge(stage.state, ran && stage.started ? tally(stage) : word),
      h('span.unseen', ran && stage.started && stage.state),
      ran && stage.started && h('span.muted', duration(stageMillis(stage))),
    ),
    ran && flag(stage),
  );
}

const tally = ({ done, total }) => `${count(done)} / ${count(total)}`;

function flag({ recomputed, failed }) {
  const notes = [
    recomputed > 0 && `${count(recomputed)} recomputed`,
    failed > 0 && `${count(failed)} failed`,
  ].filter(Boolean);
  return notes.length > 0 && h('em', notes.join(', '));
}
