// Why a run failed: the deepest cause and the user's own line first, the rest on request.
import { stageLink } from '../router.js';
import { h } from '../view/dom.js';
import { plural } from '../view/format.js';

export function failure({ run, jobs, stages }) {
  const { error } = run;
  const chain = [error, ...(error.causes ?? [])];
  const cause = chain.at(-1);
  const stage = failedStage(error, jobs, stages);
  return h(
    'section.panel.failure',
    { id: 'failure' },
    h('h2', 'Why it failed'),
    h('p.cause', h('b', simpleName(cause.class)), ' ', cause.message),
    error.userFrame &&
      h('p.user-frame', h('code', place(error.userFrame)), ' in ', method(error.userFrame)),
    cause !== error && h('p.context.muted', error.message),
    stage && h('p', h('a', { href: stageLink(run.id, stage.id) }, `See stage ${stage.id}`)),
    cause.frames?.length > 0 &&
      h('details', h('summary', 'Stack trace'), chain.toReversed().map(trace)),
  );
}

/** A program may outlive a failed job, so the job must have the run's own error. */
function failedStage(error, jobs, stages) {
  const job = jobs.findLast((each) => each.state === 'failed' && each.error?.class === error.class);
  const stopped = job?.stages.map((id) => stages.get(id)).filter((s) => s?.state === 'stopped');
  return stopped?.find((stage) => stage.failed > 0);
}

const simpleName = (className) => className.slice(className.lastIndexOf('.') + 1);
const method = (frame) =>
  `${simpleName(frame.class)}.${frame.method.replace(/^lambda\$([^$]+).*/, '$1, in a lambda')}`;
const place = ({ file = 'unknown source', line }) => (line ? `${file}:${line}` : file);

function trace(thrown, depth) {
  const line = (frame) =>
    h('div', { class: frame.user && 'user' }, `at ${frame.class}.${frame.method}(${place(frame)})`);
  const folded = (frames) =>
    h('details', h('summary', plural(frames.length, 'library frame')), frames.map(line));
  return h(
    'div.trace',
    h('p', depth > 0 && 'Wrapped in ', h('b', thrown.class), `: ${thrown.message}`),
    stretches(thrown.frames).map((frames) => (frames[0].user ? frames.map(line) : folded(frames))),
  );
}

/** Splits frames where they pass between the user's code and libraries. */
function stretches(frames) {
  const all = [];
  for (const frame of frames) {
    if (all.at(-1)?.[0].user === frame.user) all.at(-1).push(frame);
    else all.push([frame]);
  }
  return all;
}
