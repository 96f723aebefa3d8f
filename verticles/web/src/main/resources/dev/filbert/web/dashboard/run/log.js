// The end of what a run has printed and logged, as it grows.
import { get, runPath } from '../client/api.js';
import { hasEnded } from '../client/live-run.js';
import { poll } from '../client/poll.js';
import { h, render } from '../view/dom.js';
import { clock, plural } from '../view/format.js';
import { panel } from '../view/widgets.js';

const MAX_LINES = 1000;
const TONES = { WARN: 'warning', ERROR: 'failed', err: 'warning' };

export class Log {
  #run;
  #problem;
  #lines = [];
  // Drawn only when lines arrive, not at each step of progress.
  #element = document.createElement('div');

  constructor(id, signal, redraw) {
    let completeAt;
    const load = async () => {
      const run = this.#run;
      if (run && run.seq === completeAt) return run.state === 'succeeded';
      const page = await get(`${runPath(id)}/logs?after=${this.#lines.at(-1)?.seq ?? 0}`);
      if (run && hasEnded(run) && !page.more) completeAt = run.seq;
      this.#lines = [...this.#lines, ...page.lines].slice(-MAX_LINES);
      if (page.lines.length > 0) render(this.#element, this.#lines.map(line));
    };
    poll(signal, load, (problem) => {
      this.#problem = problem;
      if (this.#run) redraw();
    });
  }

  view(run) {
    this.#run = run;
    const problem = this.#problem?.status && h('p.padded.muted', this.#problem.message);
    if (this.#lines.length === 0 && !problem) return null;
    return panel(
      { id: 'log', title: 'Log', aside: h('code.muted', `filbert logs ${run.id}`) },
      problem || h('div.log.padded', { tabindex: 0 }, this.#element),
    );
  }
}

function line({ seq, time, source, stream, text }, index, lines) {
  const missing = seq - (lines[index - 1]?.seq ?? 0) - 1;
  return h(
    'div',
    { key: seq, class: TONES[stream] },
    missing > 0 && h('div.muted', `… ${plural(missing, 'line')} left out`),
    h('span.muted', `${clock(time)} ${stream} [${source}] `),
    text,
  );
}
