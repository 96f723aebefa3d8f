import { post, runPath } from '../client/api.js';
import { cluster } from '../client/cluster.js';
import { connection, elapsed } from '../client/connection.js';
import { followRun, hasEnded } from '../client/live-run.js';
import { startLink } from '../router.js';
import { argumentList } from '../run/arguments.js';
import { failure } from '../run/failure.js';
import { Hotspots } from '../run/hotspots.js';
import { Jobs } from '../run/jobs.js';
import { Log } from '../run/log.js';
import { Result } from '../run/result.js';
import { tries } from '../run/tries.js';
import { h } from '../view/dom.js';
import { count, duration, moment, plural } from '../view/format.js';
import { askingButton, stopButton } from '../view/stop-button.js';
import {
  badge,
  digest,
  facts,
  heading,
  notice,
  progress,
  trouble,
  unavailable,
} from '../view/widgets.js';

export function runPage({ draw, signal }, id) {
  let live;
  let problem;
  let jobs;
  let hotspots;
  let ofTry;
  const result = new Result(id, signal, redraw);
  const log = new Log(id, signal, redraw);

  /** The ids of jobs and stages start again with each try. */
  function beginTry() {
    ofTry?.abort();
    ofTry = new AbortController();
    jobs = new Jobs(id, redraw);
    hotspots = new Hotspots(id, AbortSignal.any([signal, ofTry.signal]), redraw);
  }

  function redraw() {
    if (!live) return draw('Run', unavailable('this run', problem));
    const { run } = live;
    draw(
      run.name,
      heading({
        trail: [['#/runs', 'Runs']],
        title: run.name || run.id,
        state: h('span', { id: 'state', role: 'status' }, stateOf(run)),
        actions: actions(run),
      }),
      facts(
        ['Tasks', progress(run.progress, run.state)],
        ['Duration', run.started && duration(elapsed(run))],
        ['Jobs', count(run.jobCount)],
        ['Try', run.try > 1 && run.try],
        ['Submitted', moment(run.submitted)],
        ['Program', run.program !== run.name && run.program],
        ['Pool', run.pool],
        ['Code', digest(run.tries?.at(-1).code)],
        ['Upload', digest(run.upload?.digest)],
        ['Id', h('code', run.id)],
      ),
      trouble(problem),
      run.state === 'failed' && run.error && failure(live),
      run.cancelReason && notice('cancelled', h('strong', 'Cancelled: '), run.cancelReason),
      waiting(live),
      losses(run),
      argumentList(run.args),
      jobs.graph(live),
      h(
        'div.side-by-side',
        hotspots.view(live),
        run.state === 'succeeded' && run.program && result.view(),
      ),
      tries(run),
      log.view(run),
      jobs.list(live),
    );
  }

  followRun(id, signal, (latest, latestProblem) => {
    if (!live || latest.run.try !== live.run.try) beginTry();
    live = latest;
    problem = latestProblem;
    redraw();
  });
}

function stateOf(run) {
  return badge(run.state, run.cancelReason && !hasEnded(run) ? 'cancelling' : run.state);
}

function actions(run) {
  // The form would start an installed program of that name, not the upload.
  const again = run.program && !run.upload && startLink(run.program, run.id);
  return [
    again && h('a', { href: again }, 'Start again'),
    hasEnded(run) ? run.program && run.state !== 'succeeded' && retry(run) : cancel(run),
  ];
}

function cancel(run) {
  const consequence = 'Its jobs end. What it has already written stays.';
  return stopButton({ verb: 'Cancel', what: 'run', run, consequence });
}

function retry({ id, resumable }) {
  const consequence = resumable
    ? 'Its program is executed again, and reuses what has finished and has not changed.'
    : 'Its program starts from nothing, and repeats its side effects.';
  const act = () => post(`${runPath(id)}/retry`, {});
  return askingButton({ verb: 'Retry', what: 'run', consequence, act });
}

function waiting({ run, jobs }) {
  if (run.state === 'queued') {
    const why = run.waiting ?? `It is in the queue of ${run.host}, which starts runs in order.`;
    return notice('warning', h('strong', 'The run is waiting. '), why);
  }
  const job = jobs.find((each) => each.waiting);
  return job && notice('warning', h('strong', `Job ${job.id} is waiting. `), job.waiting);
}

function losses({ started, ended = connection.now() }) {
  const lost = cluster.state?.lost.filter(({ time }) => time >= started && time <= ended) ?? [];
  if (lost.length === 0) return null;
  return notice(
    'warning',
    h('a', { href: '#/executors' }, `${plural(lost.length, 'executor')} left during this run.`),
    [' ', h('code', lost[0].id), ` at ${moment(lost[0].time)}: ${lost[0].reason}`],
  );
}
