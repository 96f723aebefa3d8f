// A run's jobs, and the stage graph of one: the one chosen, or else the one most worth a look.
import { connection, elapsed } from '../client/connection.js';
import { hasEnded } from '../client/live-run.js';
import { h } from '../view/dom.js';
import { count, duration, plural } from '../view/format.js';
import { stopButton } from '../view/stop-button.js';
import { badge, callSite, empty, excerpt, panel, progress, share, table } from '../view/widgets.js';
import { revealWork, stageGraph } from './stage-graph.js';

export class Jobs {
  #run;
  #redraw;
  #chosen;
  #shown;

  constructor(run, redraw) {
    this.#run = run;
    this.#redraw = redraw;
  }

  graph({ run, jobs, stages }) {
    // A graph is never swapped for another while the reader is in it.
    const inUse = document.querySelector('.graph:focus-within, .graph:hover');
    const wanted = inUse ? this.#shown : this.#chosen;
    const job = jobs.find(({ id }) => id === wanted) ?? mostTelling(run, jobs);
    if (!job) return null;
    if (job.id !== this.#shown) queueMicrotask(revealWork);
    this.#shown = job.id;
    const follow = this.#chosen !== undefined && !hasEnded(run);
    return panel(
      {
        id: 'graph',
        title: [`Job ${job.id} `, callSite(job.callSite)],
        aside: follow && h('button.small', { onclick: () => this.#choose() }, 'Follow the run'),
      },
      stageGraph(this.#run, job, stages),
    );
  }

  list({ run, jobs, gone, page }) {
    if (jobs.length === 0) {
      return h('section.panel', empty('No jobs', gone ?? whyNoJobs(run)));
    }
    const from = jobs[0].started;
    const until = Math.max(...jobs.map((job) => job.ended ?? connection.now()));
    const columns = [
      ['Job', (job) => job.id, 'number'],
      ['Action', (job) => this.#action(job, run), 'wide'],
      ['State', (job) => badge(job.state, job.waiting ? 'waiting' : job.state)],
      ['Tasks', (job) => progress(job.progress, job.state), 'extra'],
      ['When', (job) => span(job, from, until), 'extra'],
      ['Duration', (job) => duration(elapsed(job)), 'number'],
      [h('span.unseen', 'Actions'), (job) => job.state === 'running' && cancel(job, run)],
    ];
    const aside =
      run.jobCount > jobs.length &&
      h(
        'span.pager',
        h('span.muted', `${count(jobs.length)} of ${count(run.jobCount)}`),
        page.latest && h('button.small', { onclick: page.latest }, 'Latest'),
        page.older && h('button.small', { onclick: page.older }, 'Older'),
      );
    return panel(
      { id: 'jobs', title: 'Jobs', aside },
      table(columns, jobs.toReversed(), ({ id }) => ({
        key: id,
        class: id === this.#shown && 'chosen',
      })),
    );
  }

  #choose(id) {
    this.#chosen = id;
    this.#redraw();
    document.getElementById('graph').scrollIntoView({ block: 'nearest' });
  }

  #action(job, run) {
    const props = {
      title: 'Show its stages',
      'aria-pressed': String(job.id === this.#shown),
      onclick: () => this.#choose(job.id),
    };
    const message = job.error?.message;
    const toldAbove = run.state === 'failed' && message === run.error?.message;
    return [h('button.link', props, callSite(job.callSite)), !toldAbove && excerpt(message)];
  }
}

function cancel(job, run) {
  return stopButton({
    verb: 'Cancel',
    what: `job ${job.id}`,
    consequence: 'The action fails in the program, which may end the run.',
    run,
    target: { job: job.id },
    short: true,
  });
}

function mostTelling(run, jobs) {
  if (!hasEnded(run)) return jobs.find((job) => job.state === 'running') ?? jobs.at(-1);
  return (
    jobs.findLast((job) => job.state === run.state && run.state !== 'succeeded') ??
    jobs.toSorted((a, b) => elapsed(b) - elapsed(a))[0]
  );
}

function whyNoJobs(run) {
  const reused = run.tries?.at(-1).reusedCount;
  if (reused > 0) return `This try has reused ${plural(reused, 'result')} of an earlier one.`;
  return hasEnded(run) ? 'None was recorded.' : 'None has started yet.';
}

function span(job, from, until) {
  const style = {
    'margin-left': share(job.started - from, until - from),
    width: share(elapsed(job), until - from),
  };
  return h('span.meter.span', { class: job.state, 'aria-hidden': 'true' }, h('span', { style }));
}
