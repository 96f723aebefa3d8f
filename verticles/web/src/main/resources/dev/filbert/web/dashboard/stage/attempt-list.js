// The attempts that matter, as a table: what the timeline shows, within reach of a keyboard.
import { h } from '../view/dom.js';
import { bytes, count, duration } from '../view/format.js';
import { stopButton } from '../view/stop-button.js';
import { badge, panel, table } from '../view/widgets.js';
import { remarks } from './attempts.js';

const FEW = 8;
const MORE = 50;

const TABS = [
  ['running', 'Running', 'No attempt is running.'],
  ['unsuccessful', 'Failed or killed', 'No attempt has failed or been killed.'],
  ['slowest', 'Slowest', 'No attempt has succeeded yet.'],
];

export class AttemptList {
  #attempts;
  #timeline;
  #redraw;
  #tab;
  #limit = FEW;

  constructor(attempts, timeline, redraw) {
    this.#attempts = attempts;
    this.#timeline = timeline;
    this.#redraw = redraw;
  }

  view(run) {
    // The first list that has anything is shown, until the reader chooses or enters one.
    const telling = TABS.find(([name]) => this.#attempts[name].length > 0) ?? TABS[0];
    if (document.querySelector('#attempts:focus-within')) this.#tab ??= telling;
    const tab = this.#tab ?? telling;
    const [name, , nothing] = tab;
    const rows = this.#attempts[name];
    const showMore = () => {
      this.#limit += MORE;
      this.#redraw();
    };
    const tabs = TABS.map((each) => this.#tabButton(each, each === tab));
    return panel(
      { id: 'attempts', title: 'Attempts', aside: h('div.tabs', tabs) },
      rows.length > 0
        ? table(this.#columns(name, run), rows.slice(0, this.#limit))
        : h('p.padded.muted', nothing),
      rows.length > this.#limit &&
        h('p.more', h('button.small', { onclick: showMore }, 'Show more')),
    );
  }

  #tabButton(tab, pressed) {
    const [name, label] = tab;
    const onclick = () => {
      this.#tab = tab;
      this.#limit = FEW;
      this.#redraw();
    };
    return h(
      'button',
      { 'aria-pressed': String(pressed), onclick },
      label,
      name !== 'slowest' && h('span.muted', ` ${count(this.#attempts[name].length)}`),
    );
  }

  #columns(tab, run) {
    const own = {
      running: [[h('span.unseen', 'Actions'), (each) => this.#kill(each, run), 'wide number']],
      unsuccessful: [['Reason', (attempt) => attempt.reason, 'wide prose']],
      slowest: [
        ['Records read', (attempt) => count(attempt.recordsRead), 'wide number'],
        ['Bytes read', (attempt) => bytes(attempt.bytesRead), 'number extra'],
      ],
    };
    return [
      ['Task', (attempt) => this.#task(attempt)],
      ['State', ({ state }) => badge(state === 'stuck' ? 'killed' : state), 'extra'],
      ['Executor', (attempt) => h('code', attempt.executor), 'extra'],
      ['Started at', (attempt) => duration(Math.max(0, attempt.start)), 'number extra'],
      ['Duration', (attempt) => duration(attempt.millis), 'number'],
      ...own[tab],
    ];
  }

  #task(attempt) {
    const props = { title: 'Show on the timeline', onclick: () => this.#timeline.reveal(attempt) };
    return [
      h('button.link', props, `Partition ${attempt.partition}`),
      remarks(attempt).map((remark) => [' ', h('span.kind', remark)]),
    ];
  }

  #kill(attempt, run) {
    if (attempt.state === 'stuck') return null;
    return stopButton({
      verb: 'Kill',
      what: `attempt at partition ${attempt.partition}`,
      consequence: 'The task is tried again, and this does not count as a failure.',
      run,
      target: { attempt: attempt.id },
      short: true,
    });
  }
}
