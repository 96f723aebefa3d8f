// Where a run's time went. Stages are summed by call site, so the rounds of a loop count as one,
// and the longest stage of each is diagnosed.
import { get, stagePath } from '../client/api.js';
import { elapsed } from '../client/connection.js';
import { poll } from '../client/poll.js';
import { stageLink } from '../router.js';
import { diagnose, findingList, stageMillis } from '../stage/diagnosis.js';
import { h } from '../view/dom.js';
import { duration, percent, plural, sum } from '../view/format.js';
import { callSite, meter, panel } from '../view/widgets.js';

const SHOWN = 4;
const LONG_PAUSE_MILLIS = 1000;

/** Mending a call site with less of the time than this would not be noticed. */
const WORTH_DIAGNOSING = 0.1;

/** Changes whenever the stage's metrics may have. */
const version = ({ state, done, failed, submissions }) => [state, done, failed, submissions].join();

export class Hotspots {
  #run;
  #hurry;
  #top = [];
  #details = new Map();

  constructor(run, signal, redraw) {
    this.#run = run;
    let changed = false;
    const load = async () => {
      changed = await this.#load();
    };
    this.#hurry = poll(signal, load, () => changed && redraw());
  }

  view({ run, jobs, stages }) {
    const started = [...stages.values()].filter((stage) => stage.started);
    if (started.length === 0) return null;
    if (this.#top.length === 0) this.#hurry();
    const total = sum(started, stageMillis);
    this.#top = [...Map.groupBy(started, (stage) => stage.callSite).values()]
      .map((group) => ({
        size: group.length,
        millis: sum(group, stageMillis),
        longest: group.reduce((a, b) => (stageMillis(b) > stageMillis(a) ? b : a)),
      }))
      .sort((a, b) => b.millis - a.millis)
      .slice(0, SHOWN);
    const pause = betweenJobs(run, jobs);
    const aside = h('span.muted', `of ${duration(total)} in ${plural(started.length, 'stage')}`);
    return panel(
      { id: 'hotspots', title: 'Where the time went', aside },
      h(
        'ol.hotspots',
        pause && h('li', findingList([pause])),
        this.#top.map((spot) => this.#row(spot, total)),
      ),
    );
  }

  #row({ size, millis, longest }, total) {
    const detail = this.#details.get(longest.id);
    const worthIt = ({ grave, minor }) => grave || (!minor && millis >= WORTH_DIAGNOSING * total);
    const findings = detail ? diagnose(detail).filter(worthIt) : [];
    return h(
      'li',
      { key: longest.callSite },
      h(
        'span',
        h('a', { href: stageLink(this.#run, longest.id) }, callSite(longest.callSite)),
        size > 1 && h('span.muted', ` in ${size} stages`),
      ),
      meter(millis, total, 'Share of the time'),
      h('span.number', duration(millis)),
      h('span.number.muted', percent(total > 0 ? millis / total : 0)),
      findings.length > 0 && findingList(findings.slice(0, 2)),
    );
  }

  async #load() {
    const details = new Map();
    let changed = false;
    for (const { longest } of this.#top) {
      let detail = this.#details.get(longest.id);
      if (!detail || detail.running > 0 || version(detail) !== version(longest)) {
        detail = await get(stagePath(this.#run, longest.id));
        changed = true;
      }
      details.set(longest.id, detail);
    }
    this.#details = details;
    return changed;
  }
}

/** No stage shows the time that a program spends in its own code. */
export function betweenJobs(run, jobs) {
  // The jobs are those of the latest try. When a lost one ended is not known.
  const latest = run.tries?.at(-1);
  if (!latest || latest.state === 'lost' || jobs.length < run.jobCount) return null;
  const millis = elapsed(latest);
  let idle = 0;
  let busyUntil = latest.started;
  for (const job of jobs) {
    idle += Math.max(0, job.started - busyUntil);
    busyUntil = Math.max(busyUntil, job.ended ?? Infinity);
  }
  idle += Math.max(0, latest.started + millis - busyUntil);
  if (idle < Math.max(LONG_PAUSE_MILLIS, millis / 3)) return null;
  return {
    kind: 'Between jobs',
    fact: `For ${duration(idle)} of the program’s ${duration(millis)}, no job was running.`,
    advice: 'That time went to its own code, or to listing input and committing output.',
  };
}
