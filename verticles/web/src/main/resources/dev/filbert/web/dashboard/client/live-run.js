// One run as it changes. Progress comes over the WebSocket; any other event has the run read
// again, so its state is never worked out twice, and a page without a socket is only slower.
import { sum } from '../view/format.js';
import { apiUrl, get, runPath } from './api.js';
import { connection } from './connection.js';
import { poll } from './poll.js';

export const hasEnded = (run) => run.state !== 'queued' && run.state !== 'running';

/**
 * Calls `show({ run, jobs, stages, gone, page }, problem)` at each change, with nothing for the
 * first until the run has been read. `page.older` and `page.latest` turn to other jobs.
 */
export function followRun(id, signal, show) {
  const progress = new Map();
  let run;
  let graph;
  let problem;
  let socket;
  let frame;
  let before;
  let reading;
  let hurry;

  async function load() {
    const latest = await get(runPath(id), 'args');
    // A run that has failed or was cancelled is still asked for, since anybody may retry it.
    if (hasEnded(latest) && latest.seq === run?.seq && before === graph.before) return false;
    if (latest.try !== run?.try) before = null;
    const asked = before;
    // A run whose node is gone still has its summary and its error.
    graph = await get(`${runPath(id)}/jobs${before ? `?before=${before}` : ''}`).catch((error) => {
      if (error.status !== 410) throw error;
      return { seq: latest.seq, jobs: [], stages: [], gone: error.message };
    });
    graph.before = asked;
    run = latest;
    for (const [stage, event] of progress) if (event.seq <= run.seq) progress.delete(stage);
    if (!hasEnded(run) && !signal.aborted) socket ??= listen();
    return run.state === 'succeeded';
  }

  function listen() {
    const url = apiUrl(`${runPath(id)}/events`);
    url.protocol = url.protocol.replace('http', 'ws');
    const opened = new WebSocket(url, 'filbert.v1');
    opened.onclose = () => (socket = null);
    opened.onmessage = (message) => {
      const event = JSON.parse(message.data);
      if (event.type !== 'stage-progress') return hurry();
      connection.setNow(event.time);
      progress.set(event.stage, event);
      frame ??= requestAnimationFrame(publish);
    };
    return opened;
  }

  /** The stage with its latest progress, if that is newer than the answer that it came in. */
  function advanced(stage, seq) {
    const event = progress.get(stage.id);
    if (!event || event.seq <= seq) return stage;
    const { done, running, failed, total } = event;
    return { ...stage, done, running, failed, total };
  }

  function current() {
    const stages = new Map(graph.stages.map((stage) => [stage.id, advanced(stage, graph.seq)]));
    const plus = ({ done, total }, own, seq) => ({
      done: done + sum(own, (stage) => advanced(stage, seq).done - stage.done),
      total,
    });
    const jobs = graph.jobs.map((job) => {
      if (job.state !== 'running') return job;
      const own = graph.stages.filter((stage) => job.stages.includes(stage.id));
      return { ...job, progress: plus(job.progress, own, graph.seq) };
    });
    return {
      run: { ...run, progress: plus(run.progress, run.stages ?? [], run.seq) },
      jobs,
      stages,
      gone: graph.gone,
      page: {
        older: graph.next && (() => turnTo(graph.next)),
        latest: before && (() => turnTo(null)),
      },
    };
  }

  function publish() {
    frame = null;
    show(run && current(), problem);
  }

  function turnTo(job) {
    before = job;
    reading?.abort();
    reading = new AbortController();
    hurry = poll(AbortSignal.any([signal, reading.signal]), load, (latest) => {
      problem = latest;
      publish();
    });
  }

  turnTo(null);
  signal.addEventListener('abort', () => socket?.close());
}
