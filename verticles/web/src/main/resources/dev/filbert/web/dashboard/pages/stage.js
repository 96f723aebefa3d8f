import { Problem, get, runPath, stagePath } from '../client/api.js';
import { cluster } from '../client/cluster.js';
import { hasEnded } from '../client/live-run.js';
import { poll } from '../client/poll.js';
import { runLink, stageLink } from '../router.js';
import { AttemptList } from '../stage/attempt-list.js';
import { Attempts } from '../stage/attempts.js';
import { diagnose, findingList, stageMillis, stragglerMillis } from '../stage/diagnosis.js';
import { plan } from '../stage/plan.js';
import { quantiles } from '../stage/quantiles.js';
import { Timeline } from '../stage/timeline.js';
import { h } from '../view/dom.js';
import { count, duration, moment, plural } from '../view/format.js';
import { stopButton } from '../view/stop-button.js';
import {
  badge,
  callSite,
  empty,
  facts,
  heading,
  notice,
  panel,
  progress,
  trouble,
  unavailable,
} from '../view/widgets.js';

const WHY_NO_ATTEMPTS = {
  pending: 'It starts when the stages that it reads have finished.',
  skipped: 'Its output was there already, so nothing had to run.',
  running: 'None of its tasks has started yet.',
  succeeded: 'None was reported to this node.',
};

export function stagePage({ draw, signal }, runId, stageId) {
  const path = stagePath(runId, stageId);
  const attempts = new Attempts();
  const timeline = new Timeline(attempts, signal);
  const list = new AttemptList(attempts, timeline, redraw);
  let run;
  let stage;
  let attemptsAsOf;
  let problem;

  async function load() {
    // The run is read first: if it had ended by then, what follows is final.
    const latest = await get(runPath(runId));
    if (stage && latest.try !== run.try) {
      const what = `This stage is from try ${run.try}, and is shown as it was last seen.`;
      throw new Problem(410, `${what} The run has gone on to try ${latest.try}.`);
    }
    run = latest;
    stage = await get(path);
    const moved = ['state', 'submissions'].some((field) => stage[field] !== attemptsAsOf?.[field]);
    if (!attemptsAsOf) redraw();
    if (moved || stage.state === 'running' || attempts.running.length > 0) {
      await attempts.load(path, signal);
      attempts.settle(stragglerMillis(stage));
      attemptsAsOf = stage;
      timeline.refresh();
    }
    return hasEnded(run);
  }

  function redraw() {
    if (!stage) return draw('Stage', unavailable('this stage', problem));
    const word = stage.state === 'pending' && hasEnded(run) ? 'not run' : stage.state;
    const parents = stage.parents.map((id) => h('a', { href: stageLink(runId, id) }, id));
    draw(
      `Stage ${stage.id} of ${run.name}`,
      heading({
        trail: [
          ['#/runs', 'Runs'],
          [runLink(runId), run.name || run.id],
        ],
        title: [h('span.muted', `Stage ${stage.id} `), callSite(stage.callSite)],
        state: h('span', { id: 'state', role: 'status' }, badge(stage.state, word)),
        actions: !hasEnded(run) && actions(run, stage),
      }),
      facts(
        ['Tasks', progress(stage, stage.state)],
        ['Duration', stage.started && duration(stageMillis(stage))],
        ['Running', stage.running && count(stage.running)],
        ['Failed attempts', stage.failed && count(stage.failed)],
        ['Recomputed', stage.recomputed && count(stage.recomputed)],
        ['Started', stage.started && moment(stage.started)],
        ['Job', stage.job],
        ['Reads stages', parents.length > 0 && h('span.links', parents)],
      ),
      trouble(problem),
      diagnosis(stage),
      stage.failure && notice('failed', h('strong', 'Stopped: '), stage.failure),
      plan(stage),
      attemptPanels(word),
      stage.measured > 0 && quantiles(stage),
    );
  }

  function attemptPanels(state) {
    if (!attemptsAsOf) return h('section.panel', empty('Reading attempts…'));
    if (attempts.size === 0) return none(state, stage);
    return [timelinePanel(timeline, attempts), list.view(run)];
  }

  // A loss may be listed only after the run has ended.
  cluster.addEventListener('change', () => stage?.recomputed > 0 && redraw(), { signal });
  poll(signal, load, (latest) => {
    problem = latest;
    redraw();
  });
}

function actions(run, stage) {
  const target = { stage: stage.id };
  return [
    stage.running > 0 &&
      stopButton({
        verb: 'Kill',
        what: 'running attempts',
        consequence: 'Their tasks are tried again, and the stage goes on.',
        run,
        target,
      }),
    (stage.state === 'running' || stage.state === 'pending') &&
      stopButton({
        verb: 'Cancel',
        what: 'stage',
        consequence: 'Every job that needs this stage ends.',
        run,
        target,
      }),
  ];
}

function diagnosis(stage) {
  const findings = diagnose(stage);
  const known = stage.state === 'succeeded' && stage.measured === stage.total;
  if (findings.length === 0 && !known) return null;
  return panel(
    { id: 'diagnosis', title: 'Diagnosis' },
    h(
      'div.padded',
      findings.length > 0
        ? findingList(findings)
        : h('p.muted', 'Nothing stands out in what was measured.'),
    ),
  );
}

function timelinePanel(timeline, { size, omitted }) {
  const more = omitted > 0 ? `, and ${count(omitted)} that are not kept` : '';
  return panel(
    { id: 'timeline', title: 'Timeline', aside: h('span.muted', plural(size, 'attempt'), more) },
    timeline.element,
  );
}

function none(state, { omitted }) {
  const why =
    omitted > 0
      ? 'They have made room for those of later stages.'
      : (WHY_NO_ATTEMPTS[state] ?? 'Its job ended before any task started.');
  return h('section.panel', empty('No attempts to show', why));
}
