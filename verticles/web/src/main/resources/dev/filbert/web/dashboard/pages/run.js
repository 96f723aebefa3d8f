import { cluster } from '../client/cluster.js';
import { connection, elapsed } from '../client/connection.js';
import { followRun, hasEnded } from '../client/live-run.js';
import { failure } from '../run/failure.js';
import { Hotspots } from '../run/hotspots.js';
import { Jobs } from '../run/jobs.js';
import { Result } from '../run/result.js';
import { h } from '../view/dom.js';
import { count, duration, moment, plural } from '../view/format.js';
import { stopButton } from '../view/stop-button.js';
import { badge, facts, heading, notice, progress, trouble, unavailable } from '../view/widgets.js';

export function runPage({ draw, signal }, id) {
  let live;
  let problem;
  const jobs = new Jobs(id, redraw);
  const hotspots = new Hotspots(id, signal, redraw);
  const result = new Result(id, signal, redraw);

  function redraw() {
    if (!live) return draw('Run', unavailable('this run', problem));
    const { run } = live;
    draw(
      run.name,
      heading({
        trail: [['#/runs', 'Runs']],
        title: run.name || run.id,
        state: h('span', { id: 'state', role: 'status' }, stateOf(run)),
        actions: !hasEnded(run) && cancelButton(run),
      }),
      facts(
        ['Tasks', progress(run.progress, run.state)],
        ['Duration', run.started && duration(elapsed(run))],
        ['Jobs', count(run.jobCount)],
        ['Submitted', moment(run.submitted)],
        ['Program', run.program !== run.name && run.program],
        ['Pool', run.pool],
        ['Id', h('code', run.id)],
      ),
      trouble(problem),
      run.state === 'failed' && run.error && failure(live),
      run.cancelReason && notice('cancelled', h('strong', 'Cancelled: '), run.cancelReason),
      waiting(live.jobs),
      losses(run),
      jobs.graph(live),
      h(
        'div.side-by-side',
        hotspots.view(live),
        run.state === 'succeeded' && run.program && result.view(),
      ),
      jobs.list(live),
    );
  }

  followRun(id, signal, (latest, latestProblem) => {
    live = latest;
    problem = latestProblem;
    redraw();
  });
}

function stateOf(run) {
  return badge(run.state, run.cancelReason && !hasEnded(run) ? 'cancelling' : run.state);
}

function cancelButton(run) {
  const consequence = 'Its jobs end, and what they have computed is discarded.';
  return stopButton({ verb: 'Cancel', what: 'run', run: run.id, consequence });
}

function waiting(jobs) {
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
